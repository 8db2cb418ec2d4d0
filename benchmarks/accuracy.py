"""Link, cluster and tracking accuracy on the labelled sets, beside the peers'."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.peers.scores import PEERS, PeerScores, peer_scores
from benchmarks.product import Scores, product_scores
from benchmarks.report import Figure, print_figures, print_table
from newsloom.config import PRESETS, Config
from training.corpora import SETS, Row, Split

Ours = Mapping[Row, Scores]
# Empty if the peers were skipped.
Theirs = Mapping[Row, PeerScores]


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument("--split", default="dev", help="a folder of each set (default: dev)")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--no-peers", action="store_true", help="measure Newsloom alone")
    parser.add_argument("--preset", choices=PRESETS)
    parser.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
    arguments = parser.parse_args()
    splits = [Split(arguments.corpora, name, arguments.split) for name in arguments.sets]
    if missing := [split.folder for split in splits if not split.folder.is_dir()]:
        parser.error(f"there is no folder {missing[0]}")
    config = Config.load(arguments.config, preset=arguments.preset)
    compare(splits, config, with_peers=not arguments.no_peers)


def compare(splits: Sequence[Split], config: Config, *, with_peers: bool) -> None:
    ours: dict[Row, Scores] = {}
    theirs: dict[Row, PeerScores] = {}
    for split in splits:
        if with_peers:
            theirs |= peer_scores(split)
        ours |= product_scores(split, config)
    print(f"# Accuracy on `{splits[0].split}`")
    _print_links(ours, theirs)
    _print_clusters(ours, theirs)
    _print_others(ours, theirs)
    print_figures("Targets", targets(ours, theirs))


def targets(ours: Ours, theirs: Theirs) -> Iterator[Figure]:
    if not theirs:
        return
    links = [_link_ratio(ours[row], peers) for row, peers in theirs.items()]
    yield Figure("Links: cost over the best peer's, geometric mean", _mean(links), at_most=0.45)
    yield _wins("Links: rows below the best peer", links)
    if errors := [_error_ratio(ours[row], peers) for row, peers in theirs.items() if peers.online]:
        name = "Clusters: 1 − F1 over the best online peer's, geometric mean"
        yield Figure(name, _mean(errors), at_most=0.55)
        yield _wins("Clusters: rows above the best online peer", errors)
    alone = [ours[row].no_context / peers.costs["TF-IDF"] for row, peers in theirs.items()]
    yield _wins("No context: rows below the TF-IDF peer", alone)


def _print_links(ours: Ours, theirs: Theirs) -> None:
    header = ["Set", "Minimum"] + ([*PEERS, "Ratio to best"] if theirs else [])
    rows = [
        [row, scores.minimum]
        + ([*theirs[row].costs.values(), _link_ratio(scores, theirs[row])] if theirs else [])
        for row, scores in ours.items()
    ]
    print_table("Links: C_norm", header, rows)


def _print_clusters(ours: Ours, theirs: Theirs) -> None:
    header = ["Set", "Precision", "Recall", "F1"]
    header += [*PEERS, "Batch", "1 − F1: ratio to best online"] if theirs else []
    rows = []
    for row, scores in ours.items():
        if found := scores.clusters:
            cells: list[object] = [row, found.precision, found.recall, found.f1]
            if peers := theirs.get(row):
                cells += [*peers.online.values(), peers.batch, _error_ratio(scores, peers)]
            rows.append(cells)
    if rows:
        print_table("Clusters: B-cubed", header, rows)


def _print_others(ours: Ours, theirs: Theirs) -> None:
    print_table(
        "Links with no context: minimum C_norm",
        ["Set", "Newsloom"] + (["TF-IDF, with the split's frequencies"] if theirs else []),
        (
            [row, scores.no_context] + ([theirs[row].costs["TF-IDF"]] if theirs else [])
            for row, scores in ours.items()
        ),
    )
    if languages := [[row, *scores.languages] for row, scores in ours.items() if scores.languages]:
        header = ["Set", "Same language", "Chinese-English"]
        print_table("Links by language: minimum C_norm", header, languages)
    if tracking := [
        [row.name, task.examples, task.topics, task.miss, f"{task.false_alarm:.4f}", task.cost]
        for row, scores in ours.items()
        for task in scores.tracking
    ]:
        header = ["Set", "Examples", "Topics", "P_miss", "P_fa", "Actual C_norm"]
        print_table("Tracking: topic-weighted", header, tracking)


def _link_ratio(scores: Scores, peers: PeerScores) -> float:
    return scores.minimum / min(peers.costs.values())


def _error_ratio(scores: Scores, peers: PeerScores) -> float:
    assert scores.clusters
    return (1 - scores.clusters.f1) / (1 - max(peers.online.values()))


def _mean(ratios: list[float]) -> float:
    """Geometric; the standard library's refuses a ratio of 0."""
    return float(np.prod(ratios) ** (1 / len(ratios)))


def _wins(name: str, ratios: list[float]) -> Figure:
    return Figure(name, sum(ratio < 1 for ratio in ratios), at_least=len(ratios))


if __name__ == "__main__":
    main()
