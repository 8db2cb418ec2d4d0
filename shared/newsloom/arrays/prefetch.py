"""Asking for memory ahead of its use, so that many cache misses take the time of one."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

# For reading, into every level of the cache, as data.
_MANNER = (0, 3, 1)


def prefetch(array: NDArray[Any], index: int) -> None:
    """Start fetching the cache line that holds `array[index]`. As Python it does nothing."""


@overload(prefetch)
def _compiled_prefetch(array: Any, index: Any) -> Any:
    def fetch(array: Any, index: Any) -> Any:
        _fetch(np.intp(array.ctypes.data) + np.intp(index) * array.strides[0])

    return fetch


@intrinsic  # type: ignore[untyped-decorator]
def _fetch(_: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        builder.call(function, [pointer, *map(cgutils.int32_t, _MANNER)])
        return context.get_dummy_value()

    return types.void(types.intp), build
