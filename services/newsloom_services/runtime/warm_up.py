"""Made-up input for each stage, so that it loads its compiled code before the first real story.

No stage is run for the sake of the next, whose process would then hold its dictionaries. Run as a
module, it fills numba's cache for the parts that its arguments name, or for all.
"""

import sys
from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from newsloom.analysed import Analysed, Kind, Language, Name, Vector
from newsloom.config import Config
from newsloom.decisions import Delete, Edit, Level, Merge, Move, Track
from newsloom.gloss.translated import Translated
from newsloom.story import Excerpt, Story
from newsloom.text.segmented import Segmented

_DATE = datetime(2020, 1, 1, tzinfo=UTC)
STORIES = (
    Story(title="Ferry sinks", text="Ann Lee said in Paris that 12 were saved.", published=_DATE),
    Story(title="渡輪沉沒", text="李安在巴黎说，有十二人获救。", published=_DATE),
)
_NAMES = (Name("巴黎", Kind.PLACE),)


def segmented() -> Segmented:
    return Segmented(
        excerpt=Excerpt.of(STORIES[1], 100),
        language=Language.CHINESE,
        words="渡轮\n巴黎\n",
        keys=np.array([1, 2], np.uint64),
        native=np.array([True, True]),
        order=np.array([0, 1], np.uint32),
        sentences=np.array([0, 1], np.uint16),
        kinds=np.array([Kind.CONTENT, Kind.PLACE], np.uint8),
        capitals=np.array([False, True]),
        names=_NAMES,
        name_counts=np.array([1], np.uint16),
    )


def translated() -> Translated:
    words = np.array([0, 1], np.uint32)
    return Translated(segmented(), "ferry\nParis\n", words, words + 1, np.ones(2, np.float32))


def analysed(story: Story) -> Analysed:
    count = 24
    vector = Vector(
        ids=np.arange(1, count + 1, dtype=np.uint32) + story.digest[0] % 4,
        weights=np.ones(count, np.float32),
        kinds=np.full(count, Kind.CONTENT, np.uint8),
        sentences=np.zeros(count, np.uint8),
        labels="ferry\n" * count,
    )
    return Analysed(Language.ENGLISH, vector, _NAMES, story=story)


def warm_up_trackers(config: Config, *, links: bool = False) -> None:
    from newsloom.model.events import EventTracker
    from newsloom.model.splits import stray_part
    from newsloom.model.topics import TopicTracker
    from newsloom.papers.methods import METHODS
    from newsloom.store.graph import GUESTS

    config = config.changed({"stream": {"window": 64}})
    events = EventTracker(config, METHODS)
    topics = TopicTracker(config, METHODS, events)
    stories = [Story(id=str(number % 8), text=str(number), published=_DATE) for number in range(9)]
    edits = (Move("2", 0), Merge(Level.EVENT, 1, 2), Track("t", ("0", "1")), Delete("3"))
    items: list[Analysed | Edit] = [*map(analysed, stories), *edits, analysed(STORIES[0])]
    for item in items:
        decision = events.decide(item)
        events.apply(decision)
        topics.apply(decision, topics.decide(decision))
    events.window.arrays.heap.close_gaps(events.window.stories["profile"][: events.window.used])
    stray_part(events.window, np.arange(GUESTS, GUESTS + 3), 1.0)
    if links:
        from newsloom.model.links.linker import Linker

        texts = {story.id: story for story in (*stories, *STORIES)}
        linker = Linker(config, METHODS, topics.events, analysed, texts.get)
        for level in Level:
            linker.link([("0", "1"), STORIES], level, evidence=True)
            linker.similar("0", level, 1)


def _compile_analysis() -> None:
    from newsloom.analyser import Analyser
    from newsloom.catalog.tokens import tokenize
    from newsloom.formats.reading import read_stories
    from newsloom.sample import STORIES as SAMPLE

    analyser = Analyser(Config())
    for story in (*STORIES, *read_stories(SAMPLE)):
        analyser(story)
    tokenize([STORIES[0].title])


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "analysis": _compile_analysis,
        "trackers": lambda: warm_up_trackers(Config(), links=True),
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
