"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

# One element of a structured array, and such an array. Compiled code reads fields as attributes.
Record = Any
Table = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_LEAN_OPTIONS: dict[str, Any] = _OPTIONS | {"_nrt": False}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    No fast-math: replicas on different processors must agree to the last bit.
    """
    return _dispatcher(function, _OPTIONS)


def lean(function: Function) -> Function:
    """As `compiled`, for a function that neither makes nor returns an array.

    It then need not count references, which in a small function costs more than the work.
    """
    return _dispatcher(function, _LEAN_OPTIONS)


def inlined(function: Function) -> Function:
    """As `lean`, for a step of a hot loop. A call passes each array as seven values."""
    return _dispatcher(function, _LEAN_OPTIONS | {"forceinline": True})


def _dispatcher(function: Function, options: dict[str, Any]) -> Function:
    dispatcher: Any = numba.njit(**options)(function)
    dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


class _Cache(FunctionCache):
    """Loads machine code without numba's compiler, which takes 0.3 s and 60 MB to get ready.

    Only code that hashes strings would need it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def _copy_row(_typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        one = context.get_constant(numba.intp, 1)
        cgutils.raw_memmove(builder, arguments[0], arguments[1], one, target.size)

    return (numba.void(target, source), emit) if target == source else None


def _prefetch(_typing: Any, record: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for line in range(0, record.size, 64):
            # For reading, into every level of the cache, as data.
            builder.call(function, [builder.gep(start, [word(line)]), word(0), word(3), word(1)])

    return numba.void(record), emit


# These two are for compiled code only.
# `copy_row(table[at], row)` is `table[at] = row`, which numba would do byte by byte.
copy_row = cast(Callable[[Record, Record], None], intrinsic(_copy_row))
# Starts to bring a row from memory, and does not wait for it.
prefetch = cast(Callable[[Record], None], intrinsic(_prefetch))
