"""Invented news for the demo and for tests. The places are real; all else is made up."""

from pathlib import Path

STORIES = Path(__file__).with_name("stories.jsonl")
# The event and the topic that each story was written for.
LABELS = Path(__file__).with_name("labels.jsonl")
