"""Keeping out of a process what its libraries bring along and it does not use."""

import ctypes
import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def hidden(package: str) -> Iterator[None]:
    """For the while it seems not to be installed, to libraries that import it if they can."""
    sys.modules.setdefault(package, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if not sys.modules[package]:
            del sys.modules[package]


def release_start_up_memory() -> None:
    """Give back the freed heap, and LLVM's own code, which has loaded ours and is done.

    That code is read-only and backed by its file, so any page that is needed again comes back.
    """
    maps = Path("/proc/self/maps")
    if not maps.exists():
        return
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)
    for line in maps.read_bytes().splitlines():
        span, access, *_ = line.split()
        if access == b"r-xp" and line.endswith(b"/libllvmlite.so"):
            start, end = (int(address, 16) for address in span.split(b"-"))
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
