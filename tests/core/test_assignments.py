"""A consumer that hears only the notices knows what the pipeline knows."""

import pickle
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from newsloom import Pipeline
from newsloom.assignments import Assignments
from newsloom.decisions import (
    Delete,
    Level,
    Merge,
    Move,
    MoveEvents,
    Outcome,
    Split,
    SplitEvent,
    Track,
    Undo,
)
from newsloom.wire.notices import REJECTED, Notice, Notices, notice_of, write_json

NUMBERS = st.integers(0, 11)
IDS = NUMBERS.map(str)
STEPS = st.one_of(
    st.tuples(IDS, st.integers(0, 57)),
    st.builds(Merge, st.sampled_from(Level), NUMBERS, NUMBERS),
    st.builds(Move, IDS, NUMBERS),
    st.builds(Delete, IDS),
    st.builds(SplitEvent, st.tuples(IDS)),
    st.builds(MoveEvents, st.tuples(NUMBERS), NUMBERS),
    st.builds(Undo, st.integers(1, 3)),
    st.builds(Track, st.just("name"), st.tuples(IDS)),
    # A reprint of this story arrives, and these others of its event are split off.
    st.tuples(IDS, st.sets(IDS, min_size=1)),
)


def splitting(pipeline, strays):
    """Splits are rare, so the next story brings one about wherever it can."""

    def decide(item):
        del pipeline.events.decide
        decision = pipeline.events.decide(item)
        known = sorted(filter(pipeline.events.knows, strays))
        ids = tuple(one for one in known if pipeline.events.event_of(one) == decision.event)
        if decision.outcome is not Outcome.ASSIGNED or decision.merges or not ids:
            return decision
        return structs.replace(decision, split=Split(pipeline.events.clusters.next_id, ids))

    pipeline.events.decide = decide


def test_it_agrees_with_the_pipeline_after_every_message(stories):
    analyser, sample, seen = Pipeline().analyser, list(stories.values()), set()

    @settings(max_examples=40)
    @given(st.lists(STEPS, min_size=10, max_size=40))
    def check(steps):
        pipeline, consumer, texts = Pipeline(keep_text=False), Assignments(), {}
        for position, step in enumerate([(str(n), n % 7) for n in range(10)] + steps, 1):
            match step:
                case story_id, set(strays):
                    splitting(pipeline, strays)
                    step = f"copy-{position}", texts.get(story_id, 0)
            if isinstance(step, tuple):
                story_id, texts[story_id] = step
                step = analyser(replace(sample[texts[story_id]], id=story_id))
            update = pipeline.process(step)
            notice = notice_of(update, position, 0)
            rejection = Notice(position, 1, REJECTED, "0")
            message = write_json(Notices(position, [notice, rejection]))
            assert len(consumer.read(message)) == 2
            assert consumer.read(message) == []
            consumer = pickle.loads(pickle.dumps(consumer))
            known = filter(pipeline.events.knows, texts)
            assert dict(consumer) == {one: pipeline.assignment(one) for one in known}
            seen.update((notice.outcome, type(notice.split), type(step)))
            seen.update(merge.level for merge in notice.event_merges + notice.topics.merges)

    check()
    assert seen >= {*Outcome, *Level, Split, Move, Delete}
