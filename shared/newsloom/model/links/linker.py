"""Link detection over whatever the trackers have read."""

from collections.abc import Callable, Sequence

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.config.model import LinkSettings
from newsloom.decisions import Level
from newsloom.link import Evidence, Link
from newsloom.model.links.lookup import LinkMethod, Pair, Ref, StoryLookup, TextLookup
from newsloom.model.methods import Methods
from newsloom.model.scorers import language_factor
from newsloom.store.stories import StoryStore
from newsloom.story import Story

# `similar` weighs this many stories in each language for each one that it is asked for.
_SEARCH_BREADTH = 3


class Linker:
    def __init__(
        self,
        config: Config,
        methods: Methods,
        events: StoryStore,
        analyser: Callable[[Story], Analysed],
        texts: TextLookup,
    ) -> None:
        self._link_method = methods.link_method
        self._lookup = StoryLookup(events, analyser, texts)
        self._methods: dict[str | None, tuple[Config, LinkMethod]] = {
            None: (config, self._link_method(config, self._lookup))
        }

    def link(
        self,
        pairs: Sequence[Pair],
        level: Level = Level.EVENT,
        *,
        evidence: bool = False,
        preset: str | None = None,
    ) -> list[Link]:
        """Decide each pair. A story given whole is compared without being stored."""
        level = Level(level)
        config, method = self._method(preset)
        scored = self._scored(pairs, level, config, method, evidence)
        linked = [score >= config.links.threshold(level) for score, _ in scored]
        if level is Level.TOPIC and not _event_implies_topic(config.links):
            of_event = self.link(pairs, Level.EVENT, preset=preset)
            linked = [one or other.linked for one, other in zip(linked, of_event, strict=True)]
        links = [Link(yes, *found) for yes, found in zip(linked, scored, strict=True)]
        return [self._corrected(link, pair, level) for link, pair in zip(links, pairs, strict=True)]

    def _scored(
        self,
        pairs: Sequence[Pair],
        level: Level,
        config: Config,
        method: LinkMethod,
        evidence: bool,
    ) -> list[tuple[float, Evidence | None]]:
        scored = method.score(pairs, level, evidence=evidence)
        if (factors := config.links.factors(level)).neutral:
            return scored
        first, second = self._lookup.in_english(pairs).T
        scales = language_factor(first, second, factors).tolist()
        return [(score * by, why) for (score, why), by in zip(scored, scales, strict=True)]

    def _corrected(self, link: Link, pair: Pair, level: Level) -> Link:
        a, b = pair
        if isinstance(a, str) and isinstance(b, str):
            verdict = self._lookup.events.editors_verdict(a, b, level)
            if verdict is not None:
                return Link(verdict, float(verdict), link.evidence, corrected=True)
        return link

    def similar(
        self, story: Ref, level: Level = Level.EVENT, limit: int = 10
    ) -> list[tuple[str, Link]]:
        """The ids of the stories in memory that are linked to `story`, the surest first."""
        window = self._lookup.window
        row = self._lookup.row_of(story, 0)
        found = window.nearest(window.profile(row), _SEARCH_BREADTH * limit + 1)
        others = [window.ids[row] for row in found]
        others = [other for other in others if other != story and self._lookup.stored_row(other)]
        links = zip(others, self.link([(story, other) for other in others], level), strict=True)
        surest = sorted(links, key=lambda item: -item[1].score)
        best = [other for other, link in surest if link.linked][:limit]
        # Evidence costs ten times what a score does.
        explained = self.link([(story, other) for other in best], level, evidence=True)
        return list(zip(best, explained, strict=True))

    def _method(self, preset: str | None) -> tuple[Config, LinkMethod]:
        if preset not in self._methods:
            config = self._methods[None][0].as_preset(preset or "default")
            self._methods[preset] = config, self._link_method(config, self._lookup)
        return self._methods[preset]


def _event_implies_topic(links: LinkSettings) -> bool:
    """Whether the thresholds see to it. No method scores a pair lower for the topic."""
    return links.topic_threshold <= links.event_threshold and links.topic_factors.neutral
