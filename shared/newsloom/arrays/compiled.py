"""The one way in which hot loops are compiled. `NUMBA_DISABLE_JIT=1` runs them as Python."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core.runtime.nrt import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

# One element of a structured array, and such an array. Compiled code reads fields as attributes.
Record = Any
Table = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])

_AS_PYTHON = numba.config.DISABLE_JIT  # type: ignore[attr-defined]


def compiled(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    No fast-math: replicas on different processors must agree to the last bit.
    """
    return _compile(function, forceinline=False)


def inlined(function: Function) -> Function:
    """For a helper that is called often: a call counts references to each array that it passes."""
    return _compile(function, forceinline=True)


def _compile(function: Function, *, forceinline: bool) -> Function:
    if _AS_PYTHON:
        # Hashes overflow by design, and compiled code says nothing of it.
        return np.errstate(all="ignore")(function)
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", forceinline=forceinline)(function)
    dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


class _MachineCode(caching.CompileResultCacheImpl):
    def reduce(self, cres: Any) -> tuple[Any, ...]:
        """Without the last part, the modules of numba's own functions, which would be imported."""
        return (*super().reduce(cres)[:-1], ())  # type: ignore[no-untyped-call]


class _Cache(caching.FunctionCache):
    """numba's own cache sets up the whole compiler and SciPy, which takes 0.3 s and 40 MB."""

    _impl_class = _MachineCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        index = [context.cast(builder, arguments[1], row, numba.intp)]
        index += [cgutils.intp_t(0)] * (array.ndim - 1)
        address = cgutils.get_item_pointer(context, builder, array, view, index)
        # To be read, and kept in every level of the cache for data.
        values = [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, values)

    return numba.void(array, row), generate


# Starts to read a row of an array into the processor's cache, and does not wait for it.
prefetch: Any = (lambda *_: None) if _AS_PYTHON else intrinsic(_prefetch)


def record_type(fields: Sequence[tuple[Any, ...]], *, align: bool = True) -> np.dtype[Any]:
    """The dtype of a table that compiled code reads."""
    dtype = np.dtype(list(fields), align=align)
    return np.dtype((_PythonRecord, dtype)) if _AS_PYTHON else dtype


class _PythonRecord(np.void):  # type: ignore[misc]
    """Fields as attributes, as in compiled code. `np.record` would hide `size` and `shape`."""

    def __getattribute__(self, name: str) -> Any:
        fields = np.void.__getattribute__(self, "dtype").names
        return self[name] if name in fields else np.void.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
