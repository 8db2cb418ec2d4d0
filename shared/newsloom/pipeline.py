"""The six stages, chained in one process."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

from newsloom.analysed import Analysed
from newsloom.analyser import Analyser
from newsloom.analyser.parallel import analyse_ahead
from newsloom.config import Config
from newsloom.decisions import Delete, Edit, Level, Update
from newsloom.link import Link
from newsloom.model.events import EventTracker
from newsloom.model.links.linker import Linker
from newsloom.model.links.lookup import Ref
from newsloom.model.topics import TopicTracker
from newsloom.papers.methods import METHODS
from newsloom.store import snapshot
from newsloom.store.scratch import StoryTexts
from newsloom.store.snapshot import Stateful
from newsloom.story import Story

# With fewer stories, starting a process takes longer than it saves.
_WORTH_A_PROCESS = 3000


class Assignment(NamedTuple):
    event: int
    topic: int


class Pipeline:
    """Gives the same results as the services do for the same stories in the same order.

    `analyser` turns a story into terms and names. To bring your own name finder, give
    `Analyser(config, name_finder)`. Without `keep_text` a pipeline is a little quicker, but links
    only the stories in its window, and only by the default method. Without `keep_labels` it is
    quicker again, but its links have no evidence. It is not thread-safe.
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

    @cached_property
    def analyser(self) -> Callable[[Story], Analysed]:
        return self._own_analyser or Analyser(self.config)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.config, METHODS, self.events, self.analyser, self._texts.get)

    def add(self, story: Story) -> Update:
        return self.process(self.analyser(story))

    def extend(self, stories: Iterable[Story], *, parallel: bool = False) -> Iterator[Update]:
        """Add stories as the result is iterated.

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
        """Delete or move a story, merge two events or topics, or track a topic."""
        if isinstance(edit, Delete):
            self._texts.delete(edit.story_id)
        return self.process(edit)

    def process(self, item: Analysed | Edit) -> Update:
        """Take a story that is already analysed, or an edit, through the stateful stages."""
        decision = self.events.decide(item)
        self.events.apply(decision)
        result = self.topics.decide(decision)
        self.topics.apply(decision, result)
        if self._keep_text and decision.analysed:
            self._texts.put(decision.analysed.story)
        return Update(decision, result)

    def assignment(self, story_id: str) -> Assignment:
        """Where a story is now, after any merges and moves."""
        event = self.events.event_of(story_id)
        return Assignment(event, self.topics.topic_of(event))

    def link(self, a: Ref, b: Ref, level: Level | str = Level.EVENT) -> Link:
        """Each story is the id of one that was added, or a `Story`, which is not stored."""
        return self.linker.link([(a, b)], Level(level), evidence=self._keep_labels)[0]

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
            snapshot.load(file, **pipeline._stateful())
        return pipeline

    def _stateful(self) -> dict[str, Stateful]:
        return {"events": self.events, "topics": self.topics, "archive": self._texts}
