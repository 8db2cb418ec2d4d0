"""The six stages, chained in one process."""

import signal
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

from newsloom.additions import Added, Intake
from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.analyser.parallel import analyse_ahead
from newsloom.assignments import Assignment
from newsloom.config import Config
from newsloom.decisions import Delete, Edit, Level, Update
from newsloom.formats.frames import as_record
from newsloom.formats.identity import Version
from newsloom.formats.options import DEFAULTS, ReadOptions
from newsloom.formats.records import StoryParser
from newsloom.formats.source import Refuse, stop
from newsloom.link import Link
from newsloom.model.events import EventTracker
from newsloom.model.links.linker import Linker
from newsloom.model.links.lookup import Ref
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.results import Records, Report, Results, Tables
from newsloom.store import snapshot
from newsloom.store.scratch import StoryTexts
from newsloom.store.snapshot import Stateful
from newsloom.story import Story

if TYPE_CHECKING:
    from pandas import DataFrame

# A story, its fields, or only its text.
Given = Story | Mapping[str, Any] | str

# With fewer stories, starting a process takes longer than it saves.
_WORTH_A_PROCESS = 3000


class Pipeline:
    """Gives the same results as the services do for the same stories in the same order.

    `analyser` turns a story into terms and names. To bring your own name finder, give
    `Analyser(config, name_finder)`. Without `keep_text` a pipeline is quicker, but has no tables or
    report, and links only the stories in its window, by the default method. Without `keep_labels`
    it is quicker again, but its links have no evidence. It is not thread-safe.
    """

    def __init__(
        self,
        config: Config | None = None,
        analyser: Callable[[Story], Analysed] | None = None,
        *,
        keep_text: bool = True,
        keep_labels: bool = True,
    ) -> None:
        self.config = config or Config()
        self._own_analyser = analyser
        self.events = EventTracker(self.config, METHODS, labels=keep_labels)
        self.topics = TopicTracker(self.config, METHODS, self.events)
        self._texts, self._keep_text = StoryTexts(), keep_text
        self._keep_labels = keep_labels
        self._results = Results(self.config, kept=keep_text)

    @cached_property
    def analyser(self) -> Callable[[Story], Analysed]:
        return self._own_analyser or Analyser(self.config)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.config, METHODS, self.events, self.analyser, self._texts.get)

    def add(self, story: Given) -> Update:
        """Add one story. If that fails, nothing has changed."""
        if not isinstance(story, Story):
            story = StoryParser()(as_record(story, DEFAULTS))
        analysed = self.analyser(story)
        with _uninterrupted():
            return self.process(analysed)

    def extend(
        self,
        stories: "Iterable[Given] | DataFrame",
        *,
        fields: Mapping[str, str] | None = None,
        options: ReadOptions = DEFAULTS,
        refuse: Refuse = stop,
        parallel: bool = False,
    ) -> Added:
        """Add stories now: a data frame's in order of publication, any others in the order given.

        `fields` names the columns or keys that are not recognised, as in `{"text": "Article"}`.
        Each faulty story is handed to `refuse`, which by default raises. A frame or a list is
        checked whole first, so that nothing is then added.
        """
        chosen = [(field, str(column)) for field, column in (fields or {}).items()]
        options = replace(options, fields=(*chosen, *options.fields))
        intake = Intake(options, refuse, self._version)
        updates = self.stream(intake.stories(stories), parallel=parallel)
        return Added(updates, intake.ids, self.assignment)

    def _version(self, story_id: str) -> Version | None:
        story = self._texts.get(story_id)
        return Version.of(story) if story else None

    def stream(self, stories: Iterable[Story], *, parallel: bool = False) -> Iterator[Update]:
        """Add stories only as the result is iterated, for an input that is huge or never ends.

        With `parallel`, a long input is read ahead and analysed in a second process, unless the
        analyser is your own. As with any use of `multiprocessing`, a script then needs an
        `if __name__ == "__main__"` guard.
        """
        if parallel and not self._own_analyser:
            stories = iter(stories)
            first = list(islice(stories, _WORTH_A_PROCESS))
            if len(first) == _WORTH_A_PROCESS:
                return map(self.process, analyse_ahead(self.config, chain(first, stories)))
            stories = first
        return map(self.add, stories)

    def edit(self, edit: Edit) -> Update:
        """Delete a story, track a topic, or merge, move, split or undo."""
        with _uninterrupted():
            return self.process(edit)

    def process(self, item: Analysed | Edit) -> Update:
        """Take a story that is already analysed, or an edit, through the stateful stages."""
        # What may find the disk full comes before the trackers change.
        self._results.write()
        decision = self.events.decide(item)
        if self._keep_text and decision.analysed:
            self._texts.put(decision.analysed.story)
        elif isinstance(item, Delete):
            self._texts.delete(item.story_id)
        self.events.apply(decision)
        result = self.topics.decide(decision)
        self.topics.apply(decision, result)
        self._results.note(update := Update(decision, result))
        if isinstance(item, Delete):
            self._results.write(1)
        return update

    def assignment(self, story_id: str) -> Assignment:
        """Where a story is now, after any merges and moves."""
        event = self.events.event_of(story_id)
        return Assignment(event, self.topics.topic_of(event))

    def link(self, a: Ref, b: Ref, level: Level | str = Level.EVENT) -> Link:
        """Each story is the id of one that was added, or a `Story`, which is not stored."""
        return self.linker.link([(a, b)], Level(level), evidence=self._keep_labels)[0]

    def linked(
        self, story: Ref, level: Level | str = Level.EVENT, *, limit: int = 10
    ) -> list[tuple[str, Link]]:
        """The ids of the stories in the window that are linked to one, the surest first."""
        return self.linker.similar(story, Level(level), limit)

    def linked_table(
        self, story: Ref, level: Level | str = Level.EVENT, *, limit: int = 10
    ) -> "DataFrame":
        """The stories that `linked` finds, with what they share and how they differ."""
        return self._results.linked_table(self.linked(story, level, limit=limit))

    def records(self) -> Records:
        """All stories, events and topics as they are now."""
        return self._results.records()

    def tables(self) -> Tables:
        """The same as data frames of pandas, with the largest events and topics first."""
        return self._results.tables()

    def report(self) -> Report:
        return self._results.report()

    def save(self, path: Path | str) -> None:
        """An earlier file is replaced only once the new one is whole."""
        partial = Path(f"{path}.partial")
        try:
            with partial.open("wb") as file:
                snapshot.save(file, **self._stateful())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @classmethod
    def load(
        cls,
        path: Path | str,
        config: Config | None = None,
        analyser: Callable[[Story], Analysed] | None = None,
        *,
        keep_text: bool = True,
    ) -> Self:
        """Continue where a saved pipeline stopped. `config` should be the one that it had."""
        pipeline = cls(config, analyser, keep_text=keep_text)
        with Path(path).open("rb") as file:
            if not _holds_results(file):
                pipeline._results = Results(pipeline.config, kept=False)
            snapshot.load(file, **pipeline._stateful())
        return pipeline

    def _stateful(self) -> dict[str, Stateful]:
        parts: dict[str, Stateful] = {"results": self._results} if self._results.kept else {}
        return {"events": self.events, "topics": self.topics, "archive": self._texts, **parts}


def _holds_results(file: IO[bytes]) -> bool:
    """Damage is left for `snapshot.load` to name."""
    try:
        with zipfile.ZipFile(file) as archive:
            return any(name.startswith("results/") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        return False
    finally:
        file.seek(0)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back one Ctrl-C, or a notebook's stop button, which would leave a story half added."""
    usual = signal.getsignal(signal.SIGINT)
    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught = []

    def hold(number: int, _: object) -> None:
        caught.append(number)
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if caught:
        signal.raise_signal(signal.SIGINT)
