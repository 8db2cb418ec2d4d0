"""Where stories are brought together to be compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Language
from newsloom.errors import NotFoundError
from newsloom.links.method import Pair, Ref
from newsloom.story import Story

if TYPE_CHECKING:
    from newsloom.stream.keeper import StoryKeeper

# Gives the text of a stored story, by id.
Archive = Callable[[str], Story | None]


class Room:
    def __init__(
        self, events: StoryKeeper, analyser: Callable[[Story], Analysed], archive: Archive
    ) -> None:
        self.events, self.window = events, events.window
        self.analyser = analyser
        self._archive = archive

    def story(self, ref: Ref) -> Story:
        if isinstance(ref, Story):
            return ref
        story = self._archive(ref) if self.events.knows(ref) else None
        if story is None:
            raise NotFoundError(f"there is no story {ref!r}")
        return story

    def stored_row(self, ref: Ref) -> int | None:
        """None for a story that is to be compared as a guest, by its text alone."""
        if not isinstance(ref, str):
            return None
        row = self.events.row_of(ref)
        return None if row in self.window.rewritten and self._archive(ref) else row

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

    def seat(self, ref: Ref, guest: int) -> int:
        """The story's row in the window: its own if it is in memory, else row `guest`."""
        row = self.stored_row(ref)
        if row is not None:
            return row
        analysed = self.analyser(self.story(ref))
        self.window.host(guest, analysed, self.events.time_of(analysed))
        return guest
