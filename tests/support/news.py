"""Invented streams of any length, made by shuffling the sample's sentences."""

import json
import random
import re
from datetime import timedelta

from newsloom import sample
from newsloom.formats.reading import read_stories
from newsloom.formats.records import to_record
from newsloom.story import Story

SAMPLE = list(read_stories(sample.STORIES))


def stream(count, prefix="s"):
    """Stories in order of publication, no two of them alike."""
    chance = random.Random(prefix)
    stories = []
    for number in range(count):
        model = SAMPLE[(number * len(SAMPLE) // count + chance.randrange(6)) % len(SAMPLE)]
        sentences = re.split(r"(?<=[.。])", model.text)
        chance.shuffle(sentences)
        stories.append(
            Story(
                id=f"{prefix}{number}",
                title=model.title,
                text=f"{' '.join(sentences[1:])} {chance.randrange(10**6)}",
                published=SAMPLE[0].published + timedelta(days=14 * number / count),
                source=f"outlet {chance.randrange(9)}",
            )
        )
    return stories


def write_stories(path, stories):
    path.write_text("".join(json.dumps(to_record(story)) + "\n" for story in stories))
    return path
