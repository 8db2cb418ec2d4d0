"""Results as Markdown, each beside its target."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def cells(self) -> list[str]:
        target, met = "", True
        if self.at_least is not None:
            target, met = f"at least {self.at_least:,g}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"at most {self.at_most:,g}", self.value <= self.at_most
        verdict = target and ("met" if met else "**missed**")
        return [self.name, f"{number(self.value)} {self.unit}".strip(), target, verdict]


def number(value: float) -> str:
    """Three significant digits, or all of a large number's."""
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:#.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is known. A float has three decimals."""
    print(f"\n## {title}\n")
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)


def print_figures(title: str, figures: Iterable[Figure]) -> None:
    print_table(title, ["Figure", "Measured", "Target", "Result"], map(Figure.cells, figures))


def _print_row(row: Sequence[object]) -> None:
    cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
    print(f"| {' | '.join(cells)} |", flush=True)
