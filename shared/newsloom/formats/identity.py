"""Telling a revision from another story that happens to have the same id.

Rows are numbered from 1 in every export, and many sites have a `post-17`. The first story keeps
such an id, and each other one gets a suffix that depends on that story alone.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

from newsloom.formats.entries import IdKind
from newsloom.formats.summary import Summary
from newsloom.story import MAX_ID_LENGTH, Story

# A hash, a UUID or an address is no coincidence.
_UNIQUE_ID_LENGTH = 16
# An edit may renew an entry's date. Further off, the feed has used the guid again.
_EDITED_WITHIN_SECONDS = 2 * 86400
_ROW_NUMBER = re.compile(r"\d{1,7}")
_OPENING_CHARACTERS = 300
_REMEMBERED_IN_A_STREAM = 100_000
_WORD_OR_HAN_PAIR = r"(?=([\u3400-\u9fff]{2}))|([^\W\u3400-\u9fff]+)"
_HOST = re.compile(r"\w+://(?:www\.)?([^/?#]+)")


class Found(NamedTuple):
    """A story, and where it was read."""

    story: Story
    file: str
    # Such as "line 3".
    place: str
    # Its position among the stories of what the user named.
    row: int
    id_kind: IdKind


class Version(NamedTuple):
    """What is compared of two stories with one id."""

    title: str
    # The text, or as much of its start as is known.
    opening: str
    source: str
    url: str
    published: datetime | None
    # Both are empty for a story of an earlier command.
    file: str = ""
    place: str = ""

    @classmethod
    def of(cls, story: Any) -> "Version":
        """Of a `Story`, or of what a query gives for one."""
        return cls(story.title, story.text, story.source, story.url, story.published)


# The story that an earlier command left under an id.
Lookup = Callable[[str], Version | None]
# The id and the time of each deleted story that had one of these ids.
Deletions = Callable[[list[str]], list[tuple[str, float | None]]]


class Identities:
    """Gives each story of one command an id that no other story has."""

    def __init__(self, summary: Summary, stored: Lookup | None = None) -> None:
        self._summary = summary
        self._stored = stored
        self._holders: dict[str, Version] = {}
        # Pairs of files that have been seen to number their stories apart.
        self._unrelated: set[frozenset[str]] = set()

    def settle(self, found: Found, *, may_recur: bool = True) -> Found:
        """The story, under its own id unless another has that. `may_recur` has it remembered."""
        story = found.story
        ask = self._worth_asking(found)
        if not (may_recur or ask or story.id in self._holders):
            return found
        opening = story.text[:_OPENING_CHARACTERS]
        new = Version(
            story.title, opening, story.source, story.url, story.published, found.file, found.place
        )
        rivals = []
        kind = IdKind.SHARED if self._was_shared(found, new) else found.id_kind
        vacant = ""
        for story_id in _candidate_ids(story):
            old = self._holder(story_id, ask)
            if old and self._is_revision(old, new, story.id, kind):
                break
            if old:
                rivals.append(old)
                self._unrelated.add(frozenset((old.file, new.file)))
            elif ask and found.id_kind is not IdKind.FIELD:
                # A deletion may have freed this id since the story was stored under a later one.
                vacant = vacant or story_id
            else:
                break
        else:
            story_id = vacant or story_id
        self._holders.pop(story_id, None)
        self._holders[story_id] = new
        if story_id == story.id:
            return found
        if rivals:
            self._summary.renamed(story.id, story_id, _where(new), _where(rivals[0]))
        return found._replace(story=replace(story, id=story_id))

    def forget_oldest(self) -> None:
        """Bound the memory of a stream that never ends."""
        if len(self._holders) > _REMEMBERED_IN_A_STREAM:
            self._holders = dict(islice(self._holders.items(), len(self._holders) // 2, None))

    def _holder(self, story_id: str, ask: bool) -> Version | None:
        return self._holders.get(story_id) or (self._recall(story_id) if ask else None)

    def _was_shared(self, found: Found, new: Version) -> bool:
        """Whether the entry's feed gave its id to several entries at an earlier poll."""
        if found.id_kind is IdKind.FIELD:
            return False
        own, suffixed = islice(_candidate_ids(found.story), 2)
        other = self._holder(suffixed, ask=True)
        first = other and self._holder(own, ask=True)
        return bool(first and (first.source, first.url) == (new.source, new.url))

    def _worth_asking(self, found: Found) -> bool:
        if not self._stored:
            return False
        if found.id_kind is not IdKind.FIELD:
            return True
        return bool(_ROW_NUMBER.fullmatch(found.story.id)) and self._stored_rows_are_numbered

    @cached_property
    def _stored_rows_are_numbered(self) -> bool:
        return any(map(self._recall, "012"))

    def _recall(self, story_id: str) -> Version | None:
        old = self._stored(story_id) if self._stored else None
        return old and old._replace(opening=old.opening[:_OPENING_CHARACTERS])

    def _is_revision(self, old: Version, new: Version, story_id: str, kind: IdKind) -> bool:
        """Where in doubt it is not, since a story kept twice does less harm than one lost."""
        same_title, same_time = old.title == new.title, old.published == new.published
        same_opening = bool(old.opening) and old.opening == new.opening
        like_opening = _overlap(old.opening, new.opening)
        if kind is IdKind.SHARED:
            return same_title and (
                same_opening or (same_time and (like_opening or not old.opening))
            )
        if same_title and same_opening:
            return True
        alike = like_opening or _overlap(old.title, new.title)
        if old.url == new.url and _HOST.match(new.url):
            return kind is not IdKind.LINK or alike or (same_time and bool(new.published))
        same_file = old.file in ("", new.file)
        if kind is IdKind.FIELD and not _ROW_NUMBER.fullmatch(story_id):
            if same_file or len(story_id) >= _UNIQUE_ID_LENGTH:
                return True
        elif kind is IdKind.GUID and same_file and (old.source, old.url) == (new.source, new.url):
            return True
        if frozenset((old.file, new.file)) in self._unrelated or _outlets_differ(old, new):
            return same_title and alike
        return alike


def undeleted(entries: list[Found], deletions: Deletions) -> list[Found]:
    """A feed's entries, without those that are deleted stories."""
    times = defaultdict(list)
    for story_id, time in deletions([one for it in entries for one in _candidate_ids(it.story)]):
        times[story_id].append(time)
    return [found for found in entries if not was_deleted(found, times.__getitem__)]


def was_deleted(found: Found, deleted: Callable[[str], list[float | None]]) -> bool:
    """Whether a feed's entry is a deleted story, even if the feed has changed it since.

    All that is left of those is their ids and times: `deleted` gives the times under an id.
    """
    if found.id_kind is IdKind.SHARED:
        # Its siblings may have the same time too.
        return False
    story = found.story
    has_long_guid = found.id_kind is IdKind.GUID and len(story.id) >= _UNIQUE_ID_LENGTH
    under_guid = deleted(story.id) if has_long_guid else []
    if not story.published:
        return bool(under_guid)
    time = story.published.timestamp()
    if any(old is not None and abs(time - old) <= _EDITED_WITHIN_SECONDS for old in under_guid):
        return True
    return any(time in deleted(one) for one in _candidate_ids(story))


def _where(version: Version) -> str:
    return ", ".join(filter(None, (version.file, version.place))) or "stored earlier"


def _candidate_ids(story: Story) -> Iterator[str]:
    """Its own id, then ones made from ever more of it, starting with what a revision keeps."""
    yield story.id
    hashed = sha256()
    for part in (story.url or story.source, story.published, story.title, story.text):
        hashed.update(f"{part}\0".encode())
        yield f"{story.id[: MAX_ID_LENGTH - 9]}~{hashed.hexdigest()[:8]}"


def _outlets_differ(old: Version, new: Version) -> bool:
    if (old_host := _HOST.match(old.url)) and (new_host := _HOST.match(new.url)):
        return old_host[1] != new_host[1]
    return bool(old.source and new.source) and old.source != new.source


def _overlap(one: str, other: str) -> bool:
    """Whether two texts have over half of the shorter one's words in common."""
    a, b = (set(re.findall(_WORD_OR_HAN_PAIR, text.casefold())) for text in (one, other))
    return one == other != "" or 2 * len(a & b) > min(len(a), len(b))
