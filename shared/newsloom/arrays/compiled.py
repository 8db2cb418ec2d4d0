"""The one way in which hot loops are compiled. `NUMBA_DISABLE_JIT=1` runs them as Python."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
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
    if _AS_PYTHON:
        # Hashes overflow by design, and compiled code says nothing of it.
        return np.errstate(all="ignore")(function)
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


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
