"""The texts that the tagger learns from, as the features and the right tag of each unit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.arrays.keys import Keys
from newsloom.arrays.lines import decode
from newsloom.config import Config
from newsloom.text.chinese_names import name_characters
from newsloom.text.gazetteer import Gazetteer
from newsloom.text.name_features import part_of, read_units, unit_features
from newsloom.text.segmenter import Segmenter
from newsloom.text.tagger import PARTS
from training.chinese_words import jieba_dictionary
from training.corpora import Split
from training.names.invented import Inventor
from training.names.labels import (
    TAGGED,
    Labelled,
    labelled_stories,
    tagged_sentences,
    taught_stories,
    title_case,
)

# The teacher reads so much of a story's text.
_TAUGHT = 240
_INVENTED, _RENAMED = 5000, 3000
_PHRASE = re.compile(r"[A-Z]\w+(?: [A-Z]\w+)*")


class Reader:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._segmenter = gazetteer, Segmenter(Config())

    def __call__(self, example: Labelled) -> tuple[Keys, NDArray[np.int8]]:
        codes, text, tokens, styles = self._segmenter.tokenise(example.story)
        units = read_units(tokens, text, self._gazetteer, name_characters())
        firsts = {start: at for at, start in enumerate(units["start"].tolist())}
        lasts = {end: at for at, end in enumerate(units["end"].tolist())}
        tags, written = [-1] * len(units), decode(codes)
        for name in sorted(example.names, key=len, reverse=True):
            # A word's unit has no possessive, and no full stop unless it is like "U.S."
            forms = name, name.removesuffix("."), name + ".", re.sub("['’]s$", "", name)
            start = -1
            while (start := written.find(min(forms, key=len), start + 1)) >= 0:
                ends = [start + len(form) for form in forms if written.startswith(form, start)]
                first, end = firsts.get(start, -1), max(lasts.get(end, -1) for end in ends) + 1
                if 0 <= first < end and max(tags[first:end]) < 0:
                    for at in range(first, end):
                        tags[at] = example.names[name] * PARTS + part_of(at, first, end)
        features = unit_features(units, tokens, styles, text.plain, name_characters())
        return features, np.array(tags, np.int8)


def training_texts(corpora: Path) -> tuple[list[Labelled], list[Labelled]]:
    """Those labelled by our own definitions, and the others."""
    split, random = Split(corpora, "dense", "train"), Random(0)
    own = labelled_stories(split)
    known = {story.id for story, _ in own}
    unlabelled = [story for story in split.stories if story.lang == "en" and story.id not in known]
    taught = taught_stories([replace(story, text=story.text[:_TAUGHT]) for story in unlabelled])
    corrected = list(_corrected(taught, own))
    others = [_varied(example, random) for example in corrected]
    others += [example for name in TAGGED for example in tagged_sentences(corpora, name)]
    nouns = [
        word
        for word, (count, tag) in jieba_dictionary().items()
        if len(word) == 2 and tag in ("n", "nz", "ns") and count > 50
    ]
    inventor = Inventor(own + taught, nouns, random)
    others += map(inventor.renamed, own + random.sample(corrected, _RENAMED))
    own += [_varied(example, random) for example in own]
    return own + list(inventor.sentences(_INVENTED)), others


def _corrected(taught: list[Labelled], own: list[Labelled]) -> Iterator[Labelled]:
    """Where our labels agree about a phrase, they overrule the teacher, who has other habits."""
    verdicts: defaultdict[str, Counter[Kind | None]] = defaultdict(Counter)
    for story, names in own:
        for phrase in _phrases(story.title, story.text) if story.lang == "en" else ():
            if phrase in names or not any(phrase in name or name in phrase for name in names):
                verdicts[phrase][names.get(phrase)] += 1
    usual = {
        phrase: kind
        for phrase, votes in verdicts.items()
        for kind, count in votes.most_common(1)
        if count > 1 and count >= 0.9 * votes.total()
    }
    for story, names in taught:
        # The teacher takes every capital for a name.
        if story.title == title_case(story.title):
            if not story.text.strip():
                continue
            story = replace(story, title="")
        phrases = [phrase for phrase in _phrases(story.title, story.text) if phrase in usual]
        kinds = {name: usual.get(name, kind) for name, kind in names.items()}
        kinds |= {phrase: usual[phrase] for phrase in phrases}
        yield Labelled(story, {name: kind for name, kind in kinds.items() if kind is not None})


def _phrases(title: str, text: str) -> list[str]:
    return sorted(set(_PHRASE.findall(f"{title}\n{text}")))


def _varied(example: Labelled, random: Random) -> Labelled:
    """As another feed might have it: in one line, as a bare headline, or in another case."""
    story, names = example
    story = replace(story, text=" ".join(story.text.split()))
    if story.lang == "en" and story.title and (chance := random.random()) < 0.35:
        recase = str.upper if chance < 0.1 else title_case
        story = replace(story, title=recase(story.title), text=random.choice([story.text, ""]))
        names = {recase(name): kind for name, kind in names.items()} | names
    return Labelled(story, names)
