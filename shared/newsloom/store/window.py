"""The stories in memory, a row each, with all that is needed to find and compare them."""

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed
from newsloom.arrays.compiled import Record, Table, compiled
from newsloom.decisions import Placement
from newsloom.store.expiry import FOUNDER, PASSING, Expiry, bytes_of, leaving_rows
from newsloom.store.graph import (
    GUESTS,
    NEIGHBOUR,
    STORY,
    WindowArrays,
    connect,
    days_apart,
    find,
    nearest,
    profile_of,
)
from newsloom.store.heap import FULL, Heap, release
from newsloom.store.index import InvertedIndex, insert, remove
from newsloom.store.labels import Labels, pack_labels
from newsloom.store.meaning import set_meaning, term_vectors
from newsloom.store.pool import Pool
from newsloom.store.profile import PROFILE, copy_profile, new_matches, similarity
from newsloom.store.rarity import Rarity, tally, tally_source, weigh
from newsloom.store.reprints import original_of
from newsloom.store.rows import pack_row, write_row
from newsloom.store.snapshot import (
    DamagedSnapshotError,
    State,
    pack_rows,
    pack_values,
    unpack_rows,
    unpack_values,
)

# How many stories in each language a search compares in full.
_CANDIDATES = 12
# Until the stream has so many stories, its counts change fast, and each arrival brings a few older
# stories' weights up to date.
_YOUNG, _REWEIGHED = 3000, 3
# After this many copies within so many days, another is neither indexed nor anyone's neighbour.
_COPIES_INDEXED, _COPY_DAYS = 5, 2.0
# A revision less similar than this to the text before it is another story under the same id.
_REWRITE_SIMILARITY = 0.1
# No story stays in memory for much longer than it takes so many times its rows to arrive.
_LONGEST_STAY = 8


class Window:
    """The latest `capacity` stories, and the older ones that represent their events."""

    def __init__(self, capacity: int, *, labels: bool = True) -> None:
        self.capacity = capacity
        # The number of the latest story.
        self.latest = 0
        self._expiry = Expiry.of_window(capacity)
        rows = self._expiry.rows
        # Memory is claimed only as rows are written.
        self.stories: Table = np.zeros(rows, STORY)
        self._addresses = self.stories["profile"]
        self._clear_guests()
        self._pool = Pool(GUESTS)
        self.ids = [""] * GUESTS
        self.labels = Labels(rows, kept=labels)
        self.rows: dict[str, int] = {}
        # The rows that the next story will free. Their clusters let go of them before it comes.
        self.leaving: list[int] = []
        # The rows whose event and topic were chosen for a quite different text.
        self.rewritten: set[int] = set()
        self.rarity = Rarity.empty()
        self.arrays = WindowArrays(
            stories=self.stories,
            row_by_number=np.zeros(2 << (_LONGEST_STAY * rows).bit_length(), np.int32),
            heap=Heap.empty(),
            index=InvertedIndex.empty(rows),
            rarity=self.rarity,
            vectors=term_vectors(),
            matches=new_matches(),
        )

    @property
    def used(self) -> int:
        """How many rows have ever been written."""
        return self._pool.used

    def profile(self, row: int) -> Record:
        """A view, which is good until the next change."""
        return self.arrays.heap.profiles[self._addresses[row]]

    def copy_of_profile(self, row: int) -> Table:
        """A table of one, with room for any length."""
        table = np.zeros(1, PROFILE)
        copy_profile(self.profile(row), table[0])
        return table

    def nearest(self, profile: Record, limit: int = _CANDIDATES) -> list[int]:
        """The rows of the stored stories most like `profile`, in each language."""
        numbers = nearest(self.arrays, profile, limit)["number"].tolist()
        return [find(self.arrays, number) for number in numbers]

    def host(
        self, row: int, analysed: Analysed, time: float | None, *, labels: bool = True
    ) -> Placement:
        """Put a story in a guest row, and say where it would lie if it came next."""
        _stamp(self.arrays, row, -1 - row, -1 - row, _own_time(analysed, time), PASSING)
        write_row(self.arrays, row, analysed)
        if labels:
            self._label(row, analysed)
        found, original = _meet_neighbours(self.arrays, row)
        return Placement(self.latest + 1, time, original or self.latest + 1, found.tobytes())

    def weighed(self, row: int, analysed: Analysed | None = None) -> bytes:
        """What was worked out for a guest, which may be given now: `store` need not do it again."""
        if analysed:
            _stamp(self.arrays, row, -1 - row, -1 - row, np.nan, PASSING)
            write_row(self.arrays, row, analysed)
        return pack_row(self.arrays, row)

    def store(
        self, analysed: Analysed, placement: Placement, weighed: bytes = b"", tenure: int = PASSING
    ) -> int:
        """Add the next story, in place of those that are leaving. Returns its row."""
        arrays, story_id = self.arrays, analysed.story.id
        while self.leaving:
            self.erase(self.leaving[-1])
        row = self.rows[story_id] = self._pool.take()
        self.ids[row : row + 1] = [story_id]
        self.latest = placement.number
        time = _own_time(analysed, placement.time)
        _stamp(arrays, row, placement.number, placement.original, time, tenure)
        self._write(row, analysed, weighed)
        _settle(arrays, self._expiry, row, placement.neighbours)
        if self.latest >= self.capacity:
            self.leaving = leaving_rows(arrays, self._expiry, self.latest).tolist()
        return row

    def revise(self, row: int, analysed: Analysed, weighed: bytes, time: float | None) -> None:
        """Replace a story's terms, its neighbours and, if one is given, its time."""
        before = self.copy_of_profile(row)[0]
        _unsettle(self.arrays, self._expiry, row)
        self._write(row, analysed, weighed)
        if time is not None:
            self.stories["time"][row] = time
        _resettle(self.arrays, self._expiry, row)
        if similarity(before, self.profile(row), self.arrays.matches) < _REWRITE_SIMILARITY:
            self.rewritten.add(row)

    def represent(self, row: int) -> None:
        """Let a story represent the event that it has been moved to."""
        tenures = self.stories["tenure"]
        tenures[row] = max(tenures[row], FOUNDER)

    def erase(self, row: int) -> None:
        _unsettle(self.arrays, self._expiry, row)
        rows = self.arrays.row_by_number
        rows[self.stories[row]["number"] % len(rows)] = 0
        self.stories[row] = 0
        del self.rows[self.ids[row]]
        self.ids[row] = self.labels[row] = ""
        self.rewritten.discard(row)
        if row in self.leaving:
            self.leaving.remove(row)
        self._pool.give_back(row)

    def _write(self, row: int, analysed: Analysed, weighed: bytes) -> None:
        self.arrays.heap.make_room(self._addresses[: self.used])
        write_row(self.arrays, row, analysed, weighed)
        self._label(row, analysed)

    def _label(self, row: int, analysed: Analysed) -> None:
        if self.labels.kept:
            self.labels[row] = pack_labels(analysed)

    def _clear_guests(self) -> None:
        """Their profiles are the heap's drafts."""
        self.stories[:GUESTS] = 0
        self._addresses[:GUESTS] = FULL * np.arange(GUESTS)

    def state(self) -> State:
        self._clear_guests()
        oldest = self._expiry.tally["oldest"].tolist()
        return {
            "values": pack_values([self.capacity, self.latest, self.ids]),
            "expiry": pack_values([self.leaving, oldest]),
            "labels": self.labels.state(),
            "rewritten": pack_values(sorted(self.rewritten)),
            "pool": self._pool.state(),
            "rows": pack_rows(self.stories[: self.used]),
            "heap": self.arrays.heap.state(),
            "rarity": self.rarity.state(),
            "postings": self.arrays.index.state(),
        }

    def restore(self, state: State) -> None:
        capacity, self.latest, self.ids = unpack_values(state["values"])
        if capacity != self.capacity:
            raise DamagedSnapshotError(
                f"the snapshot's window is {capacity} stories, not {self.capacity}: "
                "`stream.window` must stay as it was"
            )
        self.leaving, self._expiry.tally["oldest"] = unpack_values(state["expiry"])
        self.rewritten = set(unpack_values(state["rewritten"]))
        self.rows = {story_id: row for row, story_id in enumerate(self.ids) if story_id}
        self._pool.restore(state["pool"])
        unpack_rows(state["rows"], self.stories)
        self._clear_guests()
        self.arrays.heap.restore(state["heap"])
        self.labels.restore(state["labels"])
        self.rarity.restore(state["rarity"])
        self.arrays.index.restore(state["postings"])
        numbers = self.stories["number"][: self.used]
        _derive(self.arrays, self._expiry, np.argsort(numbers)[np.count_nonzero(numbers == 0) :])


def _own_time(analysed: Analysed, time: float | None) -> float:
    """NaN for a story that took the stream's time: a missing date says nothing of any gap."""
    published = analysed.story.published
    return published.timestamp() if published and published.timestamp() == time else np.nan


@compiled
def _derive(window: WindowArrays, expiry: Expiry, rows: NDArray[np.intp]) -> None:
    """Work out what a snapshot leaves out, and what its rows are too old to have."""
    for row in rows:
        story = window.stories[row]
        window.row_by_number[story.number % len(window.row_by_number)] = row
        expiry.tally.bytes += bytes_of(window, row)
        tally_source(window.rarity, story, profile_of(window, row), 1)
    for row in rows:
        story, profile = window.stories[row], profile_of(window, row)
        if profile.length and not story.scales.any():
            set_meaning(story, profile, window.vectors)
            weigh(window.rarity, story, profile)
            if not _is_much_copied(window, story, story.neighbours[story.side]):
                insert(window.index, story.side, profile, row)


@compiled
def _stamp(
    window: WindowArrays, row: int, number: int, original: int, time: float, tenure: int
) -> None:
    story = window.stories[row]
    story.number, story.original, story.time, story.tenure = number, original, time, tenure
    if row >= GUESTS:
        window.row_by_number[number % len(window.row_by_number)] = row


@compiled
def _meet_neighbours(window: WindowArrays, row: int) -> tuple[Table, int]:
    """A story's nearest, and the number of the story that it reprints, or 0."""
    found = nearest(window, profile_of(window, row), _CANDIDATES)
    connect(window, row, found, False)
    return found, original_of(window, row, found)


@compiled
def _is_much_copied(window: WindowArrays, story: Record, neighbours: NDArray[np.integer]) -> bool:
    """A much reprinted story would otherwise fill every list of candidates and of neighbours."""
    copies = 0
    for number in neighbours:
        row = find(window, number)
        if row >= 0 and window.stories[row].original == story.original:
            other = window.stories[row]
            copies += other.number < story.number and not days_apart(story, other) > _COPY_DAYS
    return copies >= _COPIES_INDEXED


@compiled
def _settle(window: WindowArrays, expiry: Expiry, row: int, neighbours: bytes) -> None:
    story, found = window.stories[row], np.frombuffer(neighbours, NEIGHBOUR).copy()
    is_indexed = not _is_much_copied(window, story, found["number"])
    connect(window, row, found, is_indexed)
    if is_indexed:
        insert(window.index, story.side, profile_of(window, row), row)
    else:
        story.tenure = PASSING
    expiry.tally.bytes += bytes_of(window, row)
    # A story is reweighed whenever the stream has grown by a half, a third and so on since.
    for step in range(1, _REWEIGHED + 1 if story.number < _YOUNG else 1):
        older = find(window, max(1, story.number * step // (step + 1)))
        if older >= 0:
            weigh(window.rarity, window.stories[older], profile_of(window, older))


@compiled
def _resettle(window: WindowArrays, expiry: Expiry, row: int) -> None:
    # As a guest it was weighed against its own earlier text.
    weigh(window.rarity, window.stories[row], profile_of(window, row))
    _meet_neighbours(window, row)
    insert(window.index, window.stories[row].side, profile_of(window, row), row)
    expiry.tally.bytes += bytes_of(window, row)


@compiled
def _unsettle(window: WindowArrays, expiry: Expiry, row: int) -> None:
    """Leave nothing of a story's terms."""
    story, profile = window.stories[row], profile_of(window, row)
    expiry.tally.bytes -= bytes_of(window, row)
    remove(window.index, story.side, profile, row)
    tally(window.rarity, story, profile, -1)
    release(window.heap, story.profile)
    story.profile = 0
