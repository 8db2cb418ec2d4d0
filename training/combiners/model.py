"""What the default model's combiners learn from, and how much each source counts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.model.methods import Methods
from newsloom.model.pairs import ALONE, chances
from newsloom.model.signals.clusters import AFFINITY
from newsloom.model.signals.links import LINK
from newsloom.model.signals.membership import MEMBERSHIP, membership_signals
from newsloom.model.signals.tracking import TRACKING
from training.combiners import links, scorers
from training.combiners.examples import Examples
from training.combiners.fitting import fit, fit_logistic
from training.combiners.links import Source, amid, measured, on_their_own
from training.combiners.lookalikes import Inventor
from training.combiners.rollout import Rollout
from training.combiners.streams import Stream
from training.combiners.tracking import tracking_examples
from training.combiners.versions import excerpt, varied
from training.corpora import Judgement, Split, splits

# Pairs of dense/train that earlier fits were unsure of or had clustered, model-labelled by the
# corpus's rules.
HARD_PAIRS = Path(__file__).with_name("hard-pairs.tsv")


class Training:
    def __init__(self, corpora: Path, config: Config) -> None:
        self._config, self._random = config, np.random.default_rng(0)
        analyser, dense = Analyser(config), Split(corpora, "dense", "train")
        hard = [Judgement(*line.split()) for line in HARD_PAIRS.read_text().splitlines()]
        self._near_misses = dense.judgements()
        judgements = [*self._near_misses, *hard]
        self._real = Stream("dense", list(map(analyser, dense.stories)), judgements=judgements)
        self._headlines = self._real.as_headlines(analyser)
        self._sets = [Stream.read(split, analyser) for split in splits(corpora, "train")]
        self._sets += [one.as_headlines(analyser) for one in self._sets if one.name == "bilingual"]
        inventor = Inventor(self._real, analyser)
        self._twins = [inventor.twins() for _ in range(500)]
        self._stubs = [inventor.stubs() for _ in range(500)]
        self._unrelated = [
            make() for make in (inventor.namesakes, inventor.coincidences, inventor.strangers) * 800
        ]
        self._written = list(inventor.written())

    def ship(self) -> None:
        """Each step runs the model with what the steps before it have shipped."""
        self.ship_pairs()
        self.ship_scorers()
        self.ship_membership()
        self.ship_tracking()

    def ship_pairs(self) -> None:
        for (level, setting), examples in links.examples(self.pair_sources(), self._random).items():
            if setting == ALONE:
                # Trees, which here add little, miss more reports that share few words.
                combiner = fit(examples, LINK, links.needs_no_context, trees=0)
            else:
                combiner = fit(examples, LINK, links.is_learned)
            combiner.ship(f"{level}-{setting}", LINK)

    def ship_scorers(self) -> None:
        for level, combiner in scorers.fit_scorers(self.stream_sources, self._config).items():
            combiner.ship(f"{level}-fit", AFFINITY)

    def ship_membership(self) -> None:
        """On the corpus's own pairs alone, among which a link's score is to be a true chance."""
        events = Rollout(self._real, self._config, Methods()).run().events
        pairs = [(one.a, one.b) for one in self._near_misses]
        rows = np.array([[events.row_of(story) for story in pair] for pair in pairs])
        for level in Level:
            signals = membership_signals(events, pairs, chances(events.window, rows, level))
            linked = [one.linked(level) for one in self._near_misses]
            fit_logistic(signals, linked).ship(f"{level}-membership", MEMBERSHIP)

    def ship_tracking(self) -> None:
        tracked = [stream for stream in self._sets if Level.TOPIC in stream.labels]
        examples = Examples.joined(tracking_examples(stream, self._config) for stream in tracked)
        fit(examples, TRACKING).ship("tracking", TRACKING)

    def pair_sources(self) -> Iterator[Source]:
        config, random = self._config, self._random
        for stream, shares in ((self._real, (1.5, 1.5)), (self._headlines, (0.3, 0.3))):
            yield Source(measured(stream, links.with_random_pairs(stream, random), config), shares)
        yield Source(list(links.thinned(self._real, config, random)), (0.15, 0))
        for streams, shares, undated in (
            (self._twins, (0.08, 0.3), 0.2),
            (self._stubs, (0.08, 0.7), 0.15),
            (self._unrelated, (0.06, 2.0), 0.25),
            (self._written, (0.1, 3.0), 0.5),
        ):
            alone = on_their_own(streams, config, random)
            yield Source([*alone, *amid(self._real, streams, config, random)], shares, undated)
        for stream in self._sets:
            yield Source(
                measured(stream, links.listed(stream, random), config, ("before", "after")),
                (0.35, 0.35),
            )
            if stream.labels:
                near = links.neighbouring(stream, config, random)
                yield Source(measured(stream, near, config), (0.03, 0.03))
                excerpts = [excerpt(stream, random, loners=True) for _ in range(30)]
                yield Source(list(on_their_own(excerpts, config, random)), (0, 0.02))

    def stream_sources(self) -> Iterator[scorers.Source]:
        random = self._random
        yield [self._real], dict.fromkeys(Level, 4.0)
        half = self._headlines.stories[: len(self._headlines.stories) // 2]
        yield [replace(self._headlines, stories=half)], dict.fromkeys(Level, 1.0)
        for streams in (self._twins, self._stubs, self._unrelated, self._written):
            yield (
                [streams[at] for at in random.permutation(len(streams))[:150]],
                dict.fromkeys(Level, 0.3),
            )
        for stream in self._sets:
            if stream.labels:
                shares = {level: stream.share(level) for level in Level}
                yield [varied(stream, random)], shares
                excerpts = [excerpt(stream, random) for _ in range(8)]
                yield excerpts, {level: share / 4 for level, share in shares.items()}
