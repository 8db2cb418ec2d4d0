"""Writing to a terminal: users' text stays text, and long work shows its progress."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# Control characters, and those that reverse the direction of the text around them.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """One line, with nothing in it that a terminal would take as a command."""
    return _UNPRINTABLE.sub(" ", str(text))


def printable_json(line: str) -> str:
    """A line of JSON with those characters as escapes, which mean the same."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def warn(message: object) -> None:
    # On a terminal, first clear any progress bar from the line.
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    lines = "\n  ".join(map(printable, str(message).split("\n")))
    sys.stderr.write(f"{clear}newsloom: {lines}\n")


def progress(
    items: Iterable[Item], total: Callable[[], int], unit: str = "stories"
) -> Iterator[Item]:
    """The items, counted on a bar if standard error is a terminal. The total may grow."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", leave=False) as bar:
        for item in items:
            bar.total = total()
            bar.update()
            yield item
