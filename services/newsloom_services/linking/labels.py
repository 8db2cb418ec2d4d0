"""The labels of stories that came with a snapshot, which holds none: evidence needs them."""

from newsloom.store.labels import pack_labels
from newsloom.store.stories import StoryStore
from newsloom.wire.decisions import read_decision
from newsloom_services.linking.log_index import LogIndex
from newsloom_services.runtime.replica import Replica


async def fetch_missed_labels(replica: Replica[StoryStore], log_index: LogIndex) -> bool:
    """Read from the log those that a question has just missed. If any, it must be asked again."""
    window = replica.events.window
    labels = window.labels
    missed = [(row, window.ids[row], replica.messages.sequences.item(row)) for row in labels.missed]
    labels.missed.clear()
    for row, story_id, sequence in missed:
        analysed = read_decision(await log_index.decision(story_id, sequence)).analysed
        async with replica.lock:
            # Unless the story has been revised, or has left, meanwhile.
            if analysed and window.ids[row] == story_id and not labels.keys[row]:
                labels[row] = pack_labels(analysed)
    return bool(missed)
