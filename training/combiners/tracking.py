"""Examples for the combiner that flags stories for tracked topics."""

from collections import Counter, defaultdict

import numpy as np

from newsloom.config import Config
from newsloom.decisions import Level, TopicDecision
from newsloom.model.methods import Methods
from newsloom.model.tracking import TrackedTopics, pack_examples
from newsloom.store.graph import GUESTS
from training.combiners.examples import Examples
from training.combiners.rollout import Rollout
from training.combiners.streams import Stream

# C_norm = P_miss + 4.9 P_fa, and the weights make one half its cheapest cut.
_FALSE_ALARM_COST = 4.9
_EXAMPLE_COUNTS = (1, 2, 4)
# Each story is tried against this many topics that it is not on.
_OTHER_TOPICS = 6
# A long-running topic gives no more than this many stories.
_STORIES_A_TOPIC = 30


def tracking_examples(stream: Stream, config: Config) -> Examples:
    """Each labelled topic is tracked from its first stories, as in TDT."""
    rollout, random = Rollout(stream, config, Methods()), np.random.default_rng(0)
    labels, events, topics = stream.labels[Level.TOPIC], rollout.events, rollout.topics
    # Not the tracker's own, which would try every story against every topic.
    tracked_topics = TrackedTopics(
        topics.clusters, topics.topic_of, config.topics.tracking_threshold
    )
    seen: dict[str | None, list[str]] = defaultdict(list)
    names: list[tuple[str, str]] = []
    signals, on_topic = [], []

    def try_tracked(decision: TopicDecision) -> None:
        row = GUESTS + events.window.latest - 1
        story_id = events.window.ids[row]
        if story_id not in labels or not names:
            return
        label = labels[story_id]
        tried = [names[index] for index in random.integers(len(names), size=_OTHER_TOPICS)]
        if label and len(seen[label]) < _STORIES_A_TOPIC:
            tried += [(label, f"{label} {n}") for n in _EXAMPLE_COUNTS if n <= len(seen[label])]
        for topic, name in tried:
            signals.append(tracked_topics.signals(row, decision, tracked_topics.tracked[name]))
            on_topic.append(topic == label)

    sizes = Counter(labels.values())
    for item in stream.stories:
        rollout.step(try_tracked)
        if (label := labels.get(item.story.id)) and sizes[label] > 1:
            examples = seen[label]
            examples.append(item.story.id)
            if len(examples) in _EXAMPLE_COUNTS:
                names.append((label, f"{label} {len(examples)}"))
                homes = [events.event_of(story_id) for story_id in examples]
                tracked_topics.define(names[-1][1], pack_examples(events.window, examples), homes)
    on = np.array(on_topic)
    costs = np.where(on, 1 / on.sum(), _FALSE_ALARM_COST / (~on).sum())
    return Examples(np.array(signals), on.astype(np.float32), costs.astype(np.float32))
