"""All of the default model's combiners."""

from collections.abc import Sequence

from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.signals.clusters import AFFINITY
from newsloom.model.signals.links import LINK
from newsloom.model.signals.tracking import TRACKING
from training.combiners.examples import Examples
from training.combiners.fitting import fit
from training.combiners.judges import fit_judges
from training.combiners.links import few_examples, guest_examples, stored_examples
from training.combiners.streams import Stream
from training.combiners.tracking import tracking_examples


def ship_model(streams: Sequence[Stream], config: Config) -> None:
    judges = fit_judges(streams, config)
    for level, judge in judges.items():
        judge.ship(f"{level}-fit", AFFINITY)
    gatherers = {"link": stored_examples, "link-few": few_examples, "link-guests": guest_examples}
    for name, gather in gatherers.items():
        gathered = [pair for stream in streams for pair in gather(stream, config)]
        for level in Level:
            fit(Examples.joined(e for of, e in gathered if of == level), LINK).ship(
                f"{level}-{name}", LINK
            )
    tracked = [stream for stream in streams if Level.TOPIC in stream.labels]
    fit(Examples.joined(tracking_examples(s, judges, config) for s in tracked), TRACKING).ship(
        "tracking", TRACKING
    )
