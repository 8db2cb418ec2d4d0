"""Clustering's decisions, as the event log holds them."""

from newsloom.decisions import EventDecision, Fit, Outcome, Placement, Split
from newsloom.v1 import bus_pb2, decision_pb2, story_pb2
from newsloom.wire.analysis import read_analysed
from newsloom.wire.edits import read_edit, read_merge, write_edit, write_merge
from newsloom.wire.stories import restore_story

DELETED_TITLE = "(deleted)"

_NUMBERS = {outcome: decision_pb2.Outcome.Value(f"OUTCOME_{outcome.name}") for outcome in Outcome}
_OUTCOMES = {number: outcome for outcome, number in _NUMBERS.items()}


def read_outcome(outcome: decision_pb2.Outcome.ValueType) -> Outcome:
    return _OUTCOMES[outcome]


def write_decision(
    decision: EventDecision, item: bus_pb2.Item, message: decision_pb2.EventDecision
) -> None:
    """The story and its analysis are copied from the item that was decided on."""
    message.outcome = _NUMBERS[decision.outcome]
    message.story_id = decision.story_id
    message.event = decision.event
    message.left = decision.left
    message.score = decision.score
    message.reason = decision.reason
    message.examples = decision.examples
    message.correction = decision.correction
    message.weighed = decision.weighed
    message.ordinal = decision.ordinal
    if decision.analysed:
        message.story.CopyFrom(item.story)
        message.digest = item.digest
        message.analysis.CopyFrom(item.analysis)
    if placement := decision.placement:
        placed = message.placement
        placed.number = placement.number
        placed.original = placement.original
        placed.neighbours = placement.neighbours
        if placement.time is not None:
            placed.time = placement.time
    for merge in decision.merges:
        message.merges.append(write_merge(merge))
    for fit in decision.alternatives:
        message.alternatives.add(id=fit.id, score=fit.score)
    if decision.edit:
        message.edit.CopyFrom(write_edit(decision.edit))
    if split := decision.split:
        message.split.event = split.event
        message.split.story_ids.extend(split.story_ids)


def read_decision(message: decision_pb2.EventDecision) -> EventDecision:
    analysed = placement = split = None
    if message.HasField("analysis"):
        story = restore_story(message.story, message.digest)
        analysed = read_analysed(story, message.analysis)
    if message.HasField("placement"):
        placed = message.placement
        time = placed.time if placed.HasField("time") else None
        placement = Placement(placed.number, time, placed.original, placed.neighbours)
    if message.HasField("split"):
        split = Split(message.split.event, tuple(message.split.story_ids))
    return EventDecision(
        outcome=_OUTCOMES[message.outcome],
        story_id=message.story_id,
        event=message.event,
        left=message.left,
        score=message.score,
        analysed=analysed,
        placement=placement,
        merges=tuple([read_merge(merge) for merge in message.merges[:]]),
        alternatives=tuple([Fit(fit.id, fit.score) for fit in message.alternatives[:]]),
        edit=read_edit(message.edit) if message.HasField("edit") else None,
        reason=message.reason,
        examples=message.examples,
        split=split,
        correction=message.correction,
        weighed=message.weighed,
        ordinal=message.ordinal,
    )


def redact(message: decision_pb2.EventDecision) -> None:
    """Take out every word of the story, and leave the numbers that a replay needs."""
    story = story_pb2.Story(id=message.story.id, title=DELETED_TITLE, source=message.story.source)
    if message.story.HasField("published"):
        story.published.CopyFrom(message.story.published)
    message.story.CopyFrom(story)
    message.analysis.labels = "\n" * message.analysis.labels.count("\n")
    message.analysis.ClearField("names")
    message.analysis.ClearField("gloss")
