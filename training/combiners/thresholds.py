"""How the thresholds of events and topics do on held-out `train`, to choose the defaults by."""

from collections.abc import Sequence
from itertools import product
from statistics import geometric_mean

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import bcubed
from training.combiners.judges import fit_judges
from training.combiners.rollout import Rollout
from training.combiners.streams import Stream

_THRESHOLDS = (0.4, 0.45, 0.5, 0.55)
_MERGE_THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
# Half of a small set can be without error, which must not decide a geometric mean.
_FLOOR = 0.02


def print_thresholds(streams: Sequence[Stream], config: Config) -> None:
    """Judges are fitted on half of each stream and tried on the rest, where they are less sure."""
    seen, unseen = zip(*(stream.halves() for stream in streams if stream.labels), strict=True)
    judges = fit_judges(seen, config)
    print("threshold, merge_threshold: geometric mean of 1 - F1 for events, and for topics")
    for threshold, merge_threshold in product(_THRESHOLDS, _MERGE_THRESHOLDS):
        rules = {"threshold": threshold, "merge_threshold": merge_threshold}
        tried = config.changed({"events": rules, "topics": rules})
        errors: dict[Level, list[float]] = {level: [] for level in Level}
        for stream in unseen:
            rollout = Rollout(stream, judges, tried).run()
            for level, labels in stream.labels.items():
                errors[level].append(max(1 - bcubed(labels, rollout.clusters(level)).f1, _FLOOR))
        means = (f"{geometric_mean(errors[level]):.4f}" for level in Level)
        print(f"{threshold}, {merge_threshold}:", *means, flush=True)
