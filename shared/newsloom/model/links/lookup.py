"""What a link method is given, and what it must offer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Language
from newsloom.decisions import Level
from newsloom.errors import NotFoundError
from newsloom.link import Evidence
from newsloom.store.graph import GUESTS
from newsloom.story import Story

if TYPE_CHECKING:
    from newsloom.store.stories import StoryStore

# The id of a stored story, or a story that is compared without being stored.
Ref = str | Story
Pair = tuple[Ref, Ref]


class LinkMethod(Protocol):
    def score(
        self, pairs: Sequence[Pair], level: Level, *, evidence: bool
    ) -> list[tuple[float, Evidence | None]]:
        """For each pair, a score from 0 to 1, with its evidence if that is wanted."""
        ...


# Gives the text of a stored story, by id.
TextLookup = Callable[[str], Story | None]


class StoryLookup:
    def __init__(
        self, events: StoryStore, analyser: Callable[[Story], Analysed], texts: TextLookup
    ) -> None:
        self.events, self.window = events, events.window
        self.analyser = analyser
        self._texts = texts
        # The story that each guest row had last, which is often compared with many others in turn.
        self._guests: list[Analysed | None] = [None] * GUESTS

    def story(self, ref: Ref) -> Story:
        if isinstance(ref, Story):
            return ref
        story = self._texts(ref) if self.events.knows(ref) else None
        if story is None:
            raise NotFoundError(f"there is no story {ref!r}")
        return story

    def stored_row(self, ref: Ref) -> int | None:
        """None for a story that is to be compared as a guest, by its text alone."""
        if not isinstance(ref, str):
            return None
        row = self.events.row_of(ref)
        return None if row in self.window.rewritten and self._texts(ref) else row

    def in_english(self, pairs: Sequence[Pair]) -> NDArray[np.bool_]:
        """For both stories of each pair, whether it counts as English: all but Chinese ones do."""
        refs = {id(ref): ref for pair in pairs for ref in pair}
        english = {key: not self._is_chinese(ref) for key, ref in refs.items()}
        return np.array([english[id(ref)] for pair in pairs for ref in pair], bool).reshape(-1, 2)

    def _is_chinese(self, ref: Ref) -> bool:
        row = self.stored_row(ref)
        if row is None:
            return self.analyser(self.story(ref)).language == Language.CHINESE
        return bool(self.window.stories["side"][row])

    def row_of(self, ref: Ref, guest: int) -> int:
        """The story's row in the window: its own if it is in memory, else row `guest`."""
        row = self.stored_row(ref)
        if row is not None:
            return row
        analysed = self.analysed(self.story(ref), guest)
        self.window.host(guest, analysed, self.events.time_of(analysed))
        return guest

    def analysed(self, story: Story, guest: int) -> Analysed:
        last = self._guests[guest]
        if not last or last.story is not story:
            last = self._guests[guest] = self.analyser(story)
        return last
