"""Link detection over whatever the trackers have read."""

from collections.abc import Callable, Sequence

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.decisions import Level
from newsloom.link import Link
from newsloom.model.links.lookup import LinkMethod, Pair, Ref, StoryLookup, TextLookup
from newsloom.model.methods import Methods
from newsloom.model.scorers import language_factor
from newsloom.store.graph import find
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
        threshold = config.links.threshold(level)
        scored = method.score(pairs, level, evidence=evidence)
        if not (factors := config.links.factors(level)).neutral:
            first, second = self._lookup.in_english(pairs).T
            scales = language_factor(first, second, factors).tolist()
            scored = [(score * by, why) for (score, why), by in zip(scored, scales, strict=True)]
        return [Link(score >= threshold, score, reasons) for score, reasons in scored]

    def similar(
        self, story: Ref, level: Level = Level.EVENT, limit: int = 10
    ) -> list[tuple[str, Link]]:
        """The ids of the stories in memory that are linked to `story`, the surest first."""
        window = self._lookup.window
        row = self._lookup.row_of(story, 0)
        found = window.nearest(window.profiles[row], _SEARCH_BREADTH * limit + 1)
        others = [window.ids[find(window.stories, number)] for number in found["number"].tolist()]
        others = [other for other in others if other != story and self._lookup.stored_row(other)]
        links = self.link([(story, other) for other in others], level, evidence=True)
        linked = [(other, link) for other, link in zip(others, links, strict=True) if link.linked]
        return sorted(linked, key=lambda item: -item[1].score)[:limit]

    def _method(self, preset: str | None) -> tuple[Config, LinkMethod]:
        if preset not in self._methods:
            config = self._methods[None][0].as_preset(preset or "default")
            self._methods[preset] = config, self._link_method(config, self._lookup)
        return self._methods[preset]
