"""The linkers, which are synchronous, and how they get what is not in memory.

The replica's lock holds the window still, and so stops every other call. Nothing slow is done under
it: no dictionary is loaded, and no text is fetched from the log.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from newsloom.analysed import Analysed
from newsloom.config import Config
from newsloom.errors import NewsloomError
from newsloom.model.links.linker import Linker
from newsloom.papers.methods import METHODS
from newsloom.store.stories import StoryStore
from newsloom.story import Story
from newsloom.wire.status import UnavailableError
from newsloom_services.linking.labels import fetch_missed_labels
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.admission import Budget
from newsloom_services.runtime.process import Process
from newsloom_services.runtime.raw_stories import RawStories
from newsloom_services.runtime.replica import Replica

Answer = TypeVar("Answer")
Question = Callable[[Linker], Answer]


class NotInMemoryError(NewsloomError):
    """A question needs the text of the story with this id."""


class _NoAnalyserError(Exception):
    """A question needs the dictionaries."""


class Linkers:
    def __init__(self, process: Process, replica: Replica[StoryStore], log_index: LogIndex) -> None:
        self._process, self._replica, self._log_index = process, replica, log_index
        self._raw = RawStories(process.config)
        # By preset, the collection's own under "": the linker, and whether its method is a paper's.
        self._linkers: dict[str, tuple[Linker, bool]] = {}
        self._building = asyncio.Lock()
        self._threads = Budget(total=4, each=3)
        # Those that were fetched for the question that is being answered on the loop.
        self._texts: dict[str, Story | None] = {}

    def start(self) -> None:
        """The replica has been loaded, perhaps not for the first time."""
        self._loop = asyncio.get_running_loop()
        self._linkers = {"": self._build(self._process.config)}

    async def ask(
        self, question: Question[Answer], min_position: int, preset: str = "", *, fetch: bool = True
    ) -> tuple[Answer, int]:
        """The answer, and the position that it reflects.

        Without `fetch`, a question that would start again for each missing text raises
        `NotInMemoryError`, and is best asked in parts.
        """
        await self._process.started.wait()
        linker, is_papers = self._linkers.get(preset) or await self._load(preset)
        if is_papers:
            await self._process.progress.reach(min_position)
            as_of = self._process.progress.position
            return await self._in_thread(partial(question, linker)), as_of
        # On the loop, since a hand-over to a thread takes longer than a link does.
        texts: dict[str, Story | None] = {}
        while True:
            try:
                async with self._replica.reading(min_position) as as_of:
                    # The replica may have been loaded again since.
                    linker, _ = self._linkers.get(preset) or await self._load(preset)
                    answer = self._answer(question, linker, texts)
                if not await fetch_missed_labels(self._replica, self._log_index):
                    return answer, as_of
            except _NoAnalyserError:
                await self._raw.analyser()
            except NotInMemoryError as missing:
                if not fetch:
                    raise
                texts[str(missing)] = await self._log_index.story(str(missing))

    async def _load(self, preset: str) -> tuple[Linker, bool]:
        async with self._building:
            # One that was begun before a reload has the old store, and goes with the old linkers.
            while preset not in (linkers := self._linkers):
                config = await asyncio.to_thread(self._process.config.as_preset, preset)
                linkers[preset] = await asyncio.to_thread(self._build, config)
        return self._linkers[preset]

    def _build(self, config: Config) -> tuple[Linker, bool]:
        is_papers = config.links.method != "learned"
        texts = self._wait_for_text if is_papers else self._fetched_text
        return Linker(config, METHODS, self._replica.events, self._analyse, texts), is_papers

    def _analyse(self, story: Story) -> Analysed:
        if not self._raw.loaded:
            raise _NoAnalyserError
        return self._raw.loaded(story)

    def _answer(
        self, question: Question[Answer], linker: Linker, texts: dict[str, Story | None]
    ) -> Answer:
        self._texts = texts
        # A question that failed may have left rows whose stories have gone since.
        self._replica.events.window.labels.missed.clear()
        try:
            return question(linker)
        finally:
            self._texts = {}

    def _fetched_text(self, story_id: str) -> Story | None:
        if story_id not in self._texts:
            raise NotInMemoryError(story_id)
        return self._texts[story_id]

    async def _in_thread(self, question: Callable[[], Answer]) -> Answer:
        """A paper's method reads each story from its text, and may read thousands for one pair.

        So it runs in a thread, which has the lock except while it waits for the next text.
        """
        await self._raw.analyser()
        async with self._threads.share(1), self._replica.lock:
            answer = self._loop.run_in_executor(None, question)
            try:
                return await asyncio.shield(answer)
            finally:
                # Though the caller has gone, the lock is the thread's until that is done.
                while not answer.done():
                    with suppress(asyncio.CancelledError):
                        await asyncio.wait([answer])

    def _wait_for_text(self, story_id: str) -> Story | None:
        return asyncio.run_coroutine_threadsafe(self._fetch_unlocked(story_id), self._loop).result()

    async def _fetch_unlocked(self, story_id: str) -> Story | None:
        if self._process.stopping.is_set():
            raise UnavailableError("this replica of linking is stopping: try again")
        self._replica.lock.release()
        try:
            return await self._log_index.story(story_id)
        finally:
            await self._replica.lock.acquire()
