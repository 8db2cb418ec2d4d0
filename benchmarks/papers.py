"""The figures of docs/papers.md: each preset on every labelled `dev` set, with its ablation.

`python -m benchmarks.papers CORPORA` rewrites that page from its marker down.
"""

import io
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from benchmarks.report import print_table
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import actual_cost, minimum_cost
from training.corpora import Split, splits
from training.study import Study

PAGE = Path(__file__).parents[1] / "docs" / "papers.md"
MARKER = "<!-- The rest is written by benchmarks/papers.py. -->\n"
# A cost must move by this share of itself, and by this much, to count as changed.
_SHARE, _AMOUNT = 0.02, 0.002

Changes = dict[str, Any]
# A figure for each row of a table.
Column = dict[str, float]


def _zhao(*restrictions: str, **values: float) -> Changes:
    return {"links": {"zhao": {"restrictions": restrictions, **values}}}


# The variant that changes nothing is the preset. Zhao's are the rows of that paper's table 3.
VARIANTS: dict[str, dict[str, Changes]] = {
    "huang2003": {
        "Set 1, no types": {"links": {"huang": {"topic_types": False}}},
        "Set 1": {},
        "Set 2, no types": {"links": {"huang": {"weight_set": 2, "topic_types": False}}},
        "Set 2": {"links": {"huang": {"weight_set": 2}}},
    },
    "zhao2009": {
        "Cosine": {"links": {"zhao": {"cooccurrence": False}}},
        "C": _zhao("capital"),
        "D=0": _zhao("distance", distance=0),
        "L=1/9": _zhao("location", location=1 / 9),
        "C, D=20": {},
        "C, L=1/3": _zhao("capital", "location", location=1 / 3),
        "D=0, L=1/4": _zhao("distance", "location", distance=0, location=1 / 4),
        "C, D=10, L=1/3": _zhao("capital", "distance", "location", distance=10, location=1 / 3),
    },
    "stajner2009": {
        "Words": {"links": {"stajner": {"extract": False}}},
        "Names as written": {"entities": {"resolve": False}},
        "Resolved names only": {"links": {"stajner": {"unresolved": False}}},
        "Resolved and other names": {},
    },
}
# Each claim's variant and baseline, and the ratio of their costs in the paper.
CLAIMS: dict[str, list[tuple[str, str, float | None]]] = {
    "huang2003": [
        ("Set 1", "Set 1, no types", 0.4635 / 0.4782),
        ("Set 2", "Set 2, no types", None),
    ],
    "zhao2009": [
        (name, "Cosine", cost / 0.1131)
        for name, cost in zip(
            list(VARIANTS["zhao2009"])[1:],
            (0.0821, 0.0992, 0.1101, 0.0762, 0.0881, 0.1008, 0.0921),
            strict=True,
        )
    ],
    "stajner2009": [
        ("Resolved names only", "Words", 0.1124 / 0.1348),
        ("Resolved and other names", "Words", 0.1124 / 0.1348),
        ("Resolved and other names", "Names as written", None),
    ],
}
TITLES = {
    "huang2003": "Huang: minimum link cost with and without topic types",
    "zhao2009": "Zhao: minimum link cost under each restriction",
    "stajner2009": "Štajner: minimum link cost with and without entity resolution",
}


class Figures:
    def __init__(self) -> None:
        self.presets: dict[str, Column] = defaultdict(dict)
        self.ablations: dict[str, dict[str, Column]] = defaultdict(lambda: defaultdict(dict))
        self.events: dict[str, Column] = defaultdict(dict)
        self.topics: dict[str, Column] = defaultdict(dict)

    def measure(self, split: Split) -> None:
        study = Study(split, huang := Config.load(preset="huang2003"))
        self._links(study, "huang2003")
        self._clusters(study, huang)
        # These two presets give a story the same vector.
        study = Study(split, Config.load(preset="stajner2009"))
        self._links(study, "zhao2009")
        self._links(study, "stajner2009")

    def _links(self, study: Study, preset: str) -> None:
        for row in study.split.rows:
            for name, changes in VARIANTS[preset].items():
                config = Config.load(preset=preset).changed(changes)
                linked, scores, *_ = study.trials(config, row.level)
                cost = self.ablations[preset][name][str(row)] = minimum_cost(linked, scores)
                if not changes:
                    decided = scores >= config.links.threshold(row.level)
                    self.presets[f"`{preset}` minimum"][str(row)] = cost
                    self.presets[f"`{preset}` actual"][str(row)] = actual_cost(linked, decided)

    def _clusters(self, study: Study, config: Config) -> None:
        dated = any(story.published for story in study.split.stories)
        for row in study.split.rows:
            if row.level == Level.TOPIC:
                table, name = self.topics, "relevance models"
                without: Changes = {"topics": {"threshold": 1}}
            elif row.has_clusters and dated:
                table, name = self.events, "time"
                without = {"events": {"huang": {"time_adjustment": False}}}
            else:
                continue
            for label, changes in ((f"without {name}", without), (f"with {name}", {})):
                score = study.clusters(config.changed(changes), row.level)
                table[f"Cost {label}"][str(row)] = score.errors.cost
                table[f"F1 {label}"][str(row)] = score.bcubed.f1

    def show(self) -> None:
        _show("Link cost of each preset", self.presets)
        _show("Huang: events with and without time adjustment", dict(sorted(self.events.items())))
        print()
        costs = self.events["Cost with time"], self.events["Cost without time"]
        print(verdict("Time adjustment", *costs, 0.0986 / 0.1102))
        _show("Huang: topics, against leaving each event alone", dict(sorted(self.topics.items())))
        print()
        costs = (
            self.topics["Cost with relevance models"],
            self.topics["Cost without relevance models"],
        )
        print(verdict("Relevance models", *costs, None))
        for preset, columns in self.ablations.items():
            _show(TITLES[preset], columns)
            print()
            for variant, baseline, published in CLAIMS[preset]:
                name = f"“{variant}” against “{baseline}”"
                print(verdict(name, columns[variant], columns[baseline], published))


def verdict(name: str, costs: Column, baseline: Column, published: float | None) -> str:
    """Whether a gain appears, in a sentence that follows from the figures alone."""
    ratio = geometric_mean(max(costs[row], _AMOUNT) / max(baseline[row], _AMOUNT) for row in costs)
    changed = [
        row
        for row in costs
        if abs(costs[row] - baseline[row]) > max(_AMOUNT, _SHARE * baseline[row])
    ]
    better = [row for row in changed if costs[row] < baseline[row]]
    worse = [row for row in changed if row not in better]
    gain = "the paper's gain" if published else "a gain"
    if ratio > 1 - _SHARE or len(better) <= len(worse):
        finding = f"**{gain} does not appear**" if published else "**no gain appears**"
    elif published and 1 - ratio < (1 - published) / 2:
        finding = f"**less than half of {gain} appears**"
    else:
        finding = f"{gain} appears{' on some sets only' if 2 * len(better) <= len(costs) else ''}"
    in_paper = f" (in the paper, {published:.3f})" if published else ""
    higher = f"higher on {', '.join(worse)}" if worse else "higher on none"
    return (
        f"- {name}: {finding}. The cost is multiplied by {ratio:.3f}{in_paper}. "
        f"It is lower on {len(better)} of {len(costs)} rows, and {higher}."
    )


def _show(title: str, columns: Mapping[str, Column]) -> None:
    names = next(iter(columns.values()))
    rows = [[name, *(column[name] for column in columns.values())] for name in names]
    means = ["mean", *(fmean(column.values()) for column in columns.values())]
    print_table(title, ["Set", *columns], [*rows, means])


def main(corpora: Path) -> None:
    figures = Figures()
    for split in splits(corpora, "dev"):
        print(split.name, file=sys.stderr)
        figures.measure(split)
    with redirect_stdout(io.StringIO()) as tables:
        figures.show()
    introduction = PAGE.read_text("utf-8").split(MARKER)[0]
    PAGE.write_text(introduction + MARKER + tables.getvalue(), "utf-8")
    print(tables.getvalue())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
