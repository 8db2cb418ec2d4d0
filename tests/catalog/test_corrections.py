from random import Random

from newsloom import Level, Pipeline
from newsloom.catalog.corrections import describe, list_corrections
from newsloom.catalog.filters import Paging
from newsloom.decisions import Merge, Move, MoveEvents, SplitEvent, Undo
from tests.catalog.test_changes import changes
from tests.support.news import SAMPLE


def test_queries_watchers_and_the_list_follow_any_corrections(stored):
    pipeline, random = Pipeline(), Random(0)
    stored.updates += pipeline.extend(SAMPLE)
    ids, made, undone = [story.id for story in SAMPLE], [], set()
    for _ in range(150):
        story, other = random.sample(ids, 2)
        a, b = pipeline.assignment(story), pipeline.assignment(other)
        edits = [
            Merge(Level.EVENT, a.event, b.event),
            Merge(Level.TOPIC, a.topic, b.topic),
            Move(story, random.choice([0, b.event])),
            SplitEvent((story,)),
            MoveEvents((a.event,), random.choice([0, b.topic])),
            *(Undo(number) for number in random.sample(made, min(3, len(made)))),
        ]
        stored.updates.append(update := pipeline.edit(random.choice(edits)))
        made += filter(None, [update.correction])
        undone |= {update.undone} - {0}
        stored.record()

    queries, homes = stored.queries, ({}, {})
    for change in changes(queries):
        level = int(change.kind.startswith(("event_", "topics_")))
        if change.kind.endswith("_merged"):
            into, held = (change.event, change.topic)[level], homes[level]
            held.update({key: into for key in held if held[key] == change.former})
        elif change.kind != "topic_created":
            homes[level][(change.story_id, change.event)[level]] = (change.event, change.topic)[
                level
            ]
    for one in ids:
        story, event = queries.story(one), homes[0][one]
        assert (story.event, story.topic) == (event, homes[1][event]) == pipeline.assignment(one)

    listed = list_corrections(queries.connection, Paging(200)).items
    assert [one.number for one in listed] == made[::-1]
    assert {one.number for one in listed if "Undone" in describe(one)} == undone
    assert len({(one.action, one.level) for one in listed if one.restored}) == 6
