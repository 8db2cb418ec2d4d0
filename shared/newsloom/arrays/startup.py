"""Settings for a process that runs nothing but Newsloom. They are not for a user's own program."""

import atexit
import gc
import sys


def collect_seldom() -> None:
    """The work makes few cycles, and each search for them walks all of numba's objects.

    That includes the searches at exit. Without this, `run` takes a sixth more CPU time on 5,000
    articles, and 0.3 seconds more on a handful.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def do_without_blas() -> None:
    """numba imports SciPy's linear algebra if it can, which takes 0.15 seconds and 20 MB.

    No compiled code here calls BLAS, whose results differ between processors.
    """
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
