"""Reading feeds round after round, and keeping each one's health."""

import io
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from newsloom.errors import NewsloomError
from newsloom.formats.identity import Deletions, Found, undeleted
from newsloom.formats.options import ReadOptions
from newsloom.formats.reading import StoryReader
from newsloom.formats.source import Refuse, Source
from newsloom_services.downloads import Download, Feed

# How long a round waits for its slower feeds, which otherwise join the next.
_GRACE_SECONDS = 5.0
_MOST_AT_ONCE = 64


@dataclass(slots=True)
class Health:
    # The address without its query, which may be a secret.
    name: str
    last_success: datetime | None = None
    last_story: datetime | None = None
    stories: int = 0
    # Since the last success.
    failures: int = 0
    error: str = ""


class Poller:
    def __init__(
        self,
        urls: Sequence[str],
        reader: StoryReader,
        options: ReadOptions,
        refuse: Refuse,
        deletions: Deletions | None = None,
    ) -> None:
        self._deletions = deletions
        self._feeds = [Feed(url) for url in dict.fromkeys(urls)]
        self.health = {feed: Health(feed.name) for feed in self._feeds}
        self._reader = reader
        self._options = replace(options, format="feed")
        self._refuse = refuse
        self._seen: dict[Feed, set[tuple[str, bytes]]] = {feed: set() for feed in self._feeds}
        self._answers: queue.Queue[tuple[Feed, Download | Exception | None]] = queue.Queue()
        self._asked: set[Feed] = set()
        self._turns = threading.Semaphore(_MOST_AT_ONCE)

    def once(self) -> list[list[Found]]:
        """Each feed's stories, however long the slowest takes."""
        self._ask()
        return self._gather(None)

    def rounds(self, interval: float) -> Iterator[list[list[Found]]]:
        """For ever: the stories that are new or changed, by feed."""
        while True:
            due = time.monotonic() + interval
            self._ask()
            yield self._gather(min(interval, _GRACE_SECONDS))
            while self._asked and (left := due - time.monotonic()) > 0:
                yield self._gather(min(left, _GRACE_SECONDS))
            time.sleep(max(0, due - time.monotonic()))

    def _ask(self) -> None:
        for feed in self._feeds:
            if feed not in self._asked and not feed.is_paused:
                self._asked.add(feed)
                threading.Thread(target=self._fetch, args=(feed,), daemon=True).start()

    def _fetch(self, feed: Feed) -> None:
        with self._turns:
            try:
                self._answers.put((feed, feed.fetch()))
            except Exception as error:
                self._answers.put((feed, error))

    def _gather(self, seconds: float | None) -> list[list[Found]]:
        answers = {}
        end = time.monotonic() + (seconds or 0)
        with suppress(queue.Empty):
            while self._asked:
                feed, answer = self._answers.get(timeout=seconds and max(0, end - time.monotonic()))
                self._asked.remove(feed)
                answers[feed] = answer
        # In the user's order, so that ties do not depend on which server was quicker.
        read = (self._read(feed, answers[feed]) for feed in self._feeds if feed in answers)
        return list(map(self._undeleted, read))

    def _undeleted(self, entries: list[Found]) -> list[Found]:
        """A feed goes on listing a story that was deleted, and may edit it."""
        kept = undeleted(entries, self._deletions) if self._deletions and entries else entries
        if left_out := len(entries) - len(kept):
            note = f"{entries[0].file}: entries left out, as they were deleted: {left_out:,}"
            self._reader.summary.mended(note, note)
        return kept

    def _read(self, feed: Feed, answer: Download | Exception | None) -> list[Found]:
        health = self.health[feed]
        try:
            if isinstance(answer, Exception):
                raise answer
            fresh = self._fresh(feed, answer) if answer else []
        except Exception as error:
            # Whatever one server sends, the other feeds go on. Asking afresh keeps a feed that is
            # still faulty from passing as unchanged.
            feed.forget()
            if not isinstance(error, NewsloomError):
                error = NewsloomError(f"{feed.name}: cannot be read: {error!r}")
            health.failures += 1
            health.error = str(error).removeprefix(f"{feed.name}: ")
            self._refuse(error)
            return []
        health.last_success, health.failures, health.error = datetime.now(UTC), 0, ""
        if fresh:
            health.last_story = health.last_success
            health.stories += len(fresh)
        return fresh

    def _fresh(self, feed: Feed, download: Download) -> list[Found]:
        content, url, charset = download
        source = Source(
            feed.name,
            io.BytesIO(content),
            self._options,
            size=len(content),
            url=url,
            charset=charset,
        )
        entries = {(one.story.id, one.story.digest): one for one in self._reader.scan_feed(source)}
        seen = self._seen[feed]
        self._seen[feed] = set(entries) or seen
        return [found for version, found in entries.items() if version not in seen]
