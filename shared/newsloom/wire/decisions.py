"""Clustering's decisions, as the event log holds them."""

from typing import Any

from google.protobuf.message import Message

from newsloom.decisions import EventDecision, Fit, Outcome, Placement, Split
from newsloom.v1 import bus_pb2, decision_pb2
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


def _fields(*whole: str, **parts: dict[str, Any]) -> dict[str, Any]:
    return dict.fromkeys(whole) | parts


# What redaction keeps is listed, so that a field which is added later goes unless it is named here.
_IDS = _fields(
    *("outcome", "story_id", "event", "left", "score", "merges", "split"),
    *("edit", "reason", "correction", "digest", "ordinal"),
    story=_fields("id", "source", "published"),
    analysis=_fields("language"),
    placement=_fields("number", "time", "original"),
)
_TERMS = _IDS | _fields(
    "placement",
    "weighed",
    "examples",
    analysis=_fields("language", "routine", "ids", "weights", "kinds", "sentences"),
)


def redact(message: decision_pb2.EventDecision, *, keep_terms: bool = False) -> None:
    """Leave what a replay needs to give the same ids, and nothing of the story's content.

    With `keep_terms` only the words go. The hashed terms stay, so a replay gives the very same
    state.
    """
    _keep_only(message, _TERMS if keep_terms else _IDS)
    if message.HasField("story"):
        message.story.title = DELETED_TITLE
    if terms := len(message.analysis.kinds):
        message.analysis.labels = "\n" * terms


def _keep_only(message: Message, kept: dict[str, Any]) -> None:
    message.DiscardUnknownFields()
    for field, value in message.ListFields():
        if field.name not in kept:
            message.ClearField(field.name)
        elif kept[field.name]:
            _keep_only(value, kept[field.name])
