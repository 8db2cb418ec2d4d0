"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

# One element of a structured array, and such an array. Compiled code reads fields as attributes.
Record = Any
Table = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_LEAN_OPTIONS: dict[str, Any] = _OPTIONS | {"_nrt": False}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    No fast-math: replicas on different processors must agree to the last bit.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def lean(function: Function) -> Function:
    """As `compiled`, for a function that neither makes nor returns an array.

    It then need not count references, which in a small function costs more than the work.
    """
    return cast(Function, numba.njit(**_LEAN_OPTIONS)(function))
