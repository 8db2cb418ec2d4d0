"""The latest stories, in a ring of rows, with all that is needed to find and compare them."""

from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Kind, Language, Name
from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.decisions import Placement
from newsloom.store.graph import (
    GUESTS,
    NEIGHBOUR,
    PLACES,
    STORY,
    WindowArrays,
    connect,
    days_apart,
    find,
    named_weekday,
    nearest,
    row_for,
)
from newsloom.store.index import InvertedIndex, insert, remove
from newsloom.store.labels import Labels, pack_labels
from newsloom.store.meaning import set_meaning, term_vectors
from newsloom.store.profile import PROFILE, cell_of, new_matches, similarity
from newsloom.store.rarity import LANGUAGES, Rarity, frequency_step, tally, tally_source, weigh
from newsloom.store.reprints import original_of
from newsloom.store.snapshot import (
    DamagedSnapshotError,
    State,
    pack_rows,
    pack_values,
    unpack_rows,
    unpack_values,
)

_CHINESE = LANGUAGES[Language.CHINESE]
# How many stories in each language a search compares in full.
_CANDIDATES = 12
# Each arrival brings this many older stories' weights up to date with the stream's counts.
_REWEIGHED = 3
# After this many copies within so many days, another is neither indexed nor anyone's neighbour.
_COPIES_INDEXED, _COPY_DAYS = 5, 2.0
# A revision less similar than this to the text before it is another story under the same id.
_REWRITE_SIMILARITY = 0.1


class Window:
    def __init__(self, capacity: int, *, labels: bool = True) -> None:
        self.capacity = capacity
        # The number of the latest story.
        self.latest = 0
        # Memory is claimed only as rows are written.
        self.stories: Table = np.zeros(GUESTS + capacity, STORY)
        self.profiles: Table = np.zeros(GUESTS + capacity, PROFILE)
        self._places, self._routine = self.stories["places"], self.stories["routine"]
        self.ids = [""] * GUESTS
        self.labels = Labels(GUESTS + capacity, kept=labels)
        self.rows: dict[str, int] = {}
        # The rows whose event and topic were chosen for a quite different text.
        self.rewritten: set[int] = set()
        self.rarity = rarity = Rarity()
        self._index = index = InvertedIndex(capacity)
        counts = rarity.prior, rarity.counts, rarity.by_source
        postings = index.heads, index.postings, index.totals
        self.arrays = WindowArrays(self.stories, self.profiles, *counts, *postings, term_vectors())

    @property
    def used(self) -> int:
        """How many rows have ever been written."""
        return len(self.ids)

    @property
    def next_row(self) -> int:
        return GUESTS + self.latest % self.capacity

    def nearest(self, profile: Record, limit: int = _CANDIDATES) -> Table:
        """The stored stories most like `profile`, in each language, as `NEIGHBOUR`s."""
        return nearest(self.arrays, profile, self.latest, limit)

    def host(self, row: int, analysed: Analysed, time: float | None) -> Placement:
        """Put a story in a guest row, and say where it would lie if it came next."""
        _stamp(self.stories, row, -1 - row, -1 - row, _own_time(analysed, time))
        self._write(row, analysed)
        found = self.nearest(self.profiles[row])
        connect(self.stories, row, found, False)
        original = original_of(self.stories, self.profiles, row, found) or self.latest + 1
        return Placement(self.latest + 1, time, original, found.tobytes())

    def store(self, analysed: Analysed, placement: Placement) -> int:
        """Add the next story, in place of the oldest if the window is full. Returns its row."""
        row = self.next_row
        if row == self.used:
            self.ids.append("")
        elif self.ids[row]:
            self.erase(row)
        self.latest = placement.number
        self.ids[row] = analysed.story.id
        self.rows[analysed.story.id] = row
        time = _own_time(analysed, placement.time)
        _stamp(self.stories, row, placement.number, placement.original, time)
        self._write(row, analysed)
        _settle(self.arrays, row, np.frombuffer(placement.neighbours, NEIGHBOUR).copy())
        return row

    def revise(self, row: int, analysed: Analysed, time: float | None) -> None:
        """Replace a story's terms, its neighbours and, if one is given, its time."""
        story, profile, before = self.stories[row], self.profiles[row], self.profiles[[row]][0]
        heads, postings, number = self._index.heads, self._index.postings, int(story["number"])
        remove(heads[story["side"]], postings, profile, number, self.latest)
        self._uncount(row)
        self._write(row, analysed)
        if time is not None:
            story["time"] = time
        found = self.nearest(profile)
        connect(self.stories, row, found, False)
        insert(heads[story["side"]], postings, profile, number, self.latest)
        if similarity(before, profile, new_matches()) < _REWRITE_SIMILARITY:
            self.rewritten.add(row)

    def erase(self, row: int) -> None:
        self._uncount(row)
        del self.rows[self.ids[row]]
        self.rewritten.discard(row)
        self.ids[row] = self.labels[row] = ""
        self.stories[row] = self.profiles[row] = 0

    def _uncount(self, row: int) -> None:
        story, profile = self.stories[row], self.profiles[row]
        tally(self.rarity.counts[story["language"]], profile, -1)
        tally_source(self.rarity.by_source, story, profile, -1)

    def _write(self, row: int, analysed: Analysed) -> None:
        vector = analysed.vector
        if self.labels.kept:
            self.labels[row] = pack_labels(analysed)
        self._places[row], self._routine[row] = _places_of(analysed.names), analysed.routine
        _write(
            self.arrays,
            row,
            LANGUAGES[analysed.language],
            crc32(analysed.story.source.encode()),
            vector.ids,
            vector.weights,
            vector.kinds,
            vector.sentences,
        )

    def state(self) -> State:
        # Guests are never stored.
        self.stories[:GUESTS] = self.profiles[:GUESTS] = 0
        return {
            "values": pack_values([self.capacity, self.latest, self.ids]),
            "labels": self.labels.state(),
            "rewritten": pack_values(sorted(self.rewritten)),
            "stories": pack_rows(self.stories[: self.used]),
            "profiles": pack_rows(self.profiles[: self.used]),
            "rarity": self.rarity.state(),
            "index": self._index.state(self.latest),
        }

    def restore(self, state: State) -> None:
        capacity, self.latest, self.ids = unpack_values(state["values"])
        if capacity != self.capacity:
            raise DamagedSnapshotError(
                f"the snapshot's window is {capacity} stories, not {self.capacity}: "
                "`stream.window` must stay as it was"
            )
        self.rewritten = set(unpack_values(state["rewritten"]))
        self.rows = {story_id: row for row, story_id in enumerate(self.ids) if story_id}
        unpack_rows(state["stories"], self.stories)
        unpack_rows(state["profiles"], self.profiles)
        self.labels.restore(state["labels"])
        self.rarity.restore(state["rarity"])
        self._index.restore(state["index"])
        _derive(self.arrays, self.used)


def _own_time(analysed: Analysed, time: float | None) -> float:
    """NaN for a story that took the stream's time: a missing date says nothing of any gap."""
    published = analysed.story.published
    return published.timestamp() if published and published.timestamp() == time else np.nan


def _places_of(names: Iterable[Name]) -> list[tuple[int, int, int]]:
    known = [
        _place_keys(name)
        for name in names
        if name.kind is Kind.PLACE and name.label and not name.credit
    ]
    return (known + [(0, 0, 0)] * PLACES)[:PLACES]


@lru_cache(1 << 12)
def _place_keys(place: Name) -> tuple[int, int, int]:
    chain = [crc32(label.encode()) for label in (place.label, *place.within)]
    return chain[0], chain[-2] if place.within else 0, chain[-1]


@compiled
def _derive(window: WindowArrays, used: int) -> None:
    """Work out what a snapshot leaves out, and what its rows are too old to have."""
    for row in range(GUESTS, used):
        tally_source(window.by_source, window.stories[row], window.profiles[row], 1)
    for row in range(GUESTS, used):
        story, profile = window.stories[row], window.profiles[row]
        if profile.length and not story.scales.any():
            set_meaning(story, profile, window.vectors)
            weigh(story, profile, window.prior, window.counts, window.by_source)


@compiled
def _write(
    window: WindowArrays,
    row: int,
    language: int,
    source: int,
    ids: NDArray[np.uint32],
    frequencies: NDArray[np.float32],
    kinds: NDArray[np.uint8],
    sentences: NDArray[np.uint8],
) -> None:
    story, profile = window.stories[row], window.profiles[row]
    story.language, story.side, story.source = language, language == _CHINESE, source
    story.weekday = named_weekday(ids, frequencies)
    profile.length, profile.support, profile.chinese = len(ids), 1, story.side
    for term in range(len(ids)):
        story.frequencies[term] = frequency_step(frequencies[term])
        profile.ids[term] = ids[term]
        profile.cells[term] = cell_of(kinds[term], sentences[term])
    set_meaning(story, profile, window.vectors)
    if row >= GUESTS:
        tally(window.counts[language], profile, 1)
        tally_source(window.by_source, story, profile, 1)
    weigh(story, profile, window.prior, window.counts, window.by_source)


@compiled
def _stamp(stories: Table, row: int, number: int, original: int, time: float) -> None:
    story = stories[row]
    story.number, story.original, story.time = number, original, time


@compiled
def _is_much_copied(stories: Table, story: Record, found: Table) -> bool:
    """A much reprinted story would otherwise fill every list of candidates and of neighbours."""
    copies = 0
    for neighbour in found:
        row = find(stories, neighbour.number)
        if row >= 0 and stories[row].original == story.original:
            copies += not days_apart(story, stories[row]) > _COPY_DAYS
    return copies >= _COPIES_INDEXED


@compiled
def _settle(window: WindowArrays, row: int, found: Table) -> None:
    stories, profiles = window.stories, window.profiles
    number = stories[row].number
    is_indexed = not _is_much_copied(stories, stories[row], found)
    connect(stories, row, found, is_indexed)
    if is_indexed:
        insert(window.heads[stories[row].side], window.postings, profiles[row], number, number)
    # A story is reweighed whenever the stream has grown by a half, a third and so on since.
    for step in range(1, _REWEIGHED + 1):
        older = row_for(stories, max(1, number * step // (step + 1)))
        weigh(stories[older], profiles[older], window.prior, window.counts, window.by_source)
