"""What each part of the default model is worth: `python -m benchmarks.ablation CORPORA`.

Link combiners are fitted again on `train` without each group of signals. All figures are on `dev`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks.report import print_table
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import bcubed, minimum_cost
from newsloom.model.combiner import Combiner
from newsloom.model.signals.clusters import AFFINITY
from newsloom.model.signals.links import LINK
from training.combiners.examples import Examples
from training.combiners.fitting import fit
from training.combiners.judges import by_similarity
from training.combiners.links import stored_examples
from training.combiners.reading import Reading
from training.combiners.rollout import Judges, Rollout
from training.combiners.streams import Stream
from training.combiners.trials import labelled_pairs
from training.corpora import ROWS, splits

# Which signals each variant leaves out, by the start of their names.
_LINK_VARIANTS = {
    "All signals": (),
    "No time": ("gap", "occasion"),
    "No exclusive terms": ("overlap.exclusive",),
    "No neighbour graph": ("standing", "graph"),
    "No expansion": ("expansion",),
}
_FIXED_THRESHOLDS = ((0.35, 0.2), (0.25, 0.15))


def main(corpora: Path) -> None:
    config = Config()
    analyser = Analyser(config)
    train, dev = (
        [Stream.read(split, analyser) for split in splits(corpora, name)]
        for name in ("train", "dev")
    )
    judges = {level: Combiner.shipped(f"{level}-fit", AFFINITY) for level in Level}
    links = list(_links(train, dev, config))
    _print("Links: minimum C_norm", ROWS, links, lambda cost: cost)
    clusters = list(_clusters(dev, judges, config))
    rows = [row for row in ROWS if row.has_clusters]
    _print("Clusters: B-cubed F1", rows, clusters, lambda f1: 1 - f1)


def _links(
    train: list[Stream], dev: list[Stream], config: Config
) -> Iterator[tuple[str, list[float]]]:
    gathered = [pair for stream in train for pair in stored_examples(stream, config)]
    examples = {level: Examples.joined(e for of, e in gathered if of == level) for level in Level}
    tests = []
    for stream in dev:
        reading = Reading(stream, config).read()
        for level in stream.pairs:
            pairs, linked = labelled_pairs(stream, level)
            tests.append((level, reading.signals(pairs), linked))
    for variant, without in _LINK_VARIANTS.items():
        kept = {name for name in LINK.names if not name.startswith(without)}
        fitted = {level: fit(part, LINK, kept.__contains__) for level, part in examples.items()}
        yield variant, [minimum_cost(y, fitted[level](x)) for level, x, y in tests]


def _clusters(
    dev: list[Stream], judges: Judges, config: Config
) -> Iterator[tuple[str, list[float]]]:
    never = {"merge_threshold": 1}
    unmerged = config.changed({"events": never, "topics": never})
    variants = {"Learned joins and merges": (judges, config), "No merges": (judges, unmerged)}
    for event, topic in _FIXED_THRESHOLDS:
        fixed = {Level.EVENT: by_similarity(event), Level.TOPIC: by_similarity(topic)}
        variants[f"Similarity over {event} and {topic}, no merges"] = fixed, unmerged
    for variant, setup in variants.items():
        rollouts = (Rollout(stream, *setup).run() for stream in dev if stream.labels)
        yield (
            variant,
            [
                bcubed(labels, rollout.clusters(level)).f1
                for rollout in rollouts
                for level, labels in rollout.stream.labels.items()
            ],
        )


def _print(
    title: str,
    rows: Sequence[object],
    results: list[tuple[str, list[float]]],
    error: Callable[[float], float],
) -> None:
    errors = [geometric_mean(map(error, figures)) for _, figures in results]
    print_table(
        title,
        ["Variant", *map(str, rows), "Errors, against the first"],
        (
            [variant, *figures, mean / errors[0]]
            for (variant, figures), mean in zip(results, errors, strict=True)
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
