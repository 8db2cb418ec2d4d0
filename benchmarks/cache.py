"""Files that are slow to make and do not depend on the product, kept between runs."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).parent.parent / ".cache" / "benchmarks"


def cached(name: str, inputs: list[Path | str], make: Callable[[Path], object]) -> Path:
    """The file that `make` writes, made afresh when a text or file among `inputs` has changed."""
    digest = sha256()
    for item in inputs:
        digest.update(item.read_bytes() if isinstance(item, Path) else item.encode())
    path = FOLDER / f"{digest.hexdigest()[:12]}-{name}"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"unfinished-{path.name}")
        make(unfinished)
        unfinished.replace(path)
    return path
