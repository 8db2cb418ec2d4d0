"""What the system says on the bus to its consumers, as JSON: assignments and rejections."""

from typing import Any

import msgspec

from newsloom.decisions import Merge, Outcome, Split, TopicDecision, Update

REJECTED = "rejected"


class Notice(msgspec.Struct, frozen=True, omit_defaults=True):
    """What became of one story or edit."""

    position: int
    index: int
    # An `Outcome`, or `REJECTED`.
    outcome: str
    id: str = ""
    event: int = 0
    topic: int = 0
    event_merges: tuple[Merge, ...] = ()
    split: Split | None = None
    # The number of the correction that an edit made, or of the one that it undid.
    correction: int = 0
    undone: int = 0
    # Why an edit was refused, or an item rejected.
    reason: str = ""
    # Absent if the item never reached clustering's record.
    topics: TopicDecision | None = None


def notice_of(update: Update, position: int, index: int) -> Notice:
    decision, result = update.events, update.topics
    return Notice(
        position=position,
        index=index,
        outcome=Outcome.REFUSED if decision.edit and result.reason else decision.outcome,
        id=decision.story_id,
        event=decision.event,
        topic=result.topic,
        event_merges=decision.merges,
        split=decision.split,
        correction=update.correction,
        undone=update.undone,
        reason=decision.reason or result.reason,
        topics=result,
    )


class Notices(msgspec.Struct, frozen=True):
    """A message of `topics.updated`. It answers the one of `events.updated` with its sequence."""

    as_of: int
    updates: list[Notice]


class Rejection(msgspec.Struct, frozen=True, omit_defaults=True):
    """A message of `stories.rejected`."""

    position: int
    index: int
    id: str
    stage: str
    cause: str
    message: str
    # A sound story that a stage crashed on, as it can be submitted again.
    story: dict[str, Any] | None = None


read_notices = msgspec.json.Decoder(Notices).decode
read_rejection = msgspec.json.Decoder(Rejection).decode
# Scores may be numpy's own floats.
write_json = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode
