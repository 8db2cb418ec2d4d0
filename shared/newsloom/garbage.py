"""Python's collector of cycles, in a process that does one long job and ends."""

import atexit
import gc


def collect_seldom() -> None:
    """The work makes few cycles, and each search for them walks all of numba's objects."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
