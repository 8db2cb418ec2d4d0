"""How the thresholds of events and topics do on `train`, to choose the defaults by."""

from collections.abc import Sequence
from itertools import product
from statistics import geometric_mean

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.evaluation import bcubed
from training.combiners.rollout import Judges, Rollout
from training.combiners.streams import Stream

_THRESHOLDS = (0.45, 0.55)
_MERGE_THRESHOLDS = (0.25, 0.33, 0.4)


def print_thresholds(streams: Sequence[Stream], judges: Judges, config: Config) -> None:
    print("threshold, merge_threshold: geometric mean of 1 - F1 for events, and for topics")
    for threshold, merge_threshold in product(_THRESHOLDS, _MERGE_THRESHOLDS):
        rules = {"threshold": threshold, "merge_threshold": merge_threshold}
        tried = config.changed({"events": rules, "topics": rules})
        errors: dict[Level, list[float]] = {level: [] for level in Level}
        for stream in (stream for stream in streams if stream.labels):
            rollout = Rollout(stream, judges, tried).run()
            for level, labels in stream.labels.items():
                errors[level].append(1 - bcubed(labels, rollout.clusters(level)).f1)
        means = (f"{geometric_mean(errors[level]):.4f}" for level in Level)
        print(f"{threshold}, {merge_threshold}:", *means, flush=True)
