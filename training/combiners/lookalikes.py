"""Invented streams of what real feeds are full of, and the labelled sets hold too little of."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from newsloom.analysed import Analysed, Kind, Language, Name
from newsloom.decisions import Level
from newsloom.story import Story
from training.combiners.streams import Stream

# Model-written. A line has two reports of an event, then two of another like it: [title, text].
WRITTEN = Path(__file__).with_name("written-lookalikes.jsonl")

# Stories of one event, in one language.
Group = list[Analysed]

_EVENTS = (2, 2, 3, 4, 6, 10, 20)
_SWAPPED = 0.75
_DATES = {
    Language.ENGLISH: ("{0.year}", "{0:%B}", "{0.day}", "{0:%A}"),
    Language.CHINESE: ("{0.year}年", "{0.month}月", "{0.month}月起", "{0.day}"),
}
_DIGITS = re.compile(r"\d+")


class Inventor:
    """It draws on a real stream, on the pairs of it that are of one event, and on `WRITTEN`."""

    def __init__(self, real: Stream, analyser: Callable[[Story], Analysed]) -> None:
        self._real, self._analyser, self._random = real.stories, analyser, Random(0)
        self._made = 0
        self._written = [
            [analyser(Story(title=title, text=text)) for title, text in json.loads(line)]
            for line in WRITTEN.read_text("utf-8").splitlines()
        ]
        mates = real.judged.positions[real.judged.same[:, 0] > 0].tolist()
        self._pools: list[list[Group]] = [
            [[item] for item in self._real],
            [[self._real[a], self._real[b]] for a, b in mates],
            [group[start : start + 2] for group in self._written for start in (0, 2)],
        ]
        by_term: dict[int, dict[int, Story]] = defaultdict(dict)
        for event, group in enumerate(self._pools[-1]):
            for item in group:
                vector = item.vector
                for term in vector.ids[
                    (vector.sentences == 0) & (vector.kinds != Kind.PAIR)
                ].tolist():
                    by_term[term][event] = item.story
        self._sharing_a_term = [events for events in by_term.values() if len(events) > 2]
        # Each once, so that the day's few big names are not in every twin.
        names = {
            (item.language, name.kind, name.text) for item in self._real for name in _in_title(item)
        }
        self._names: dict[tuple[Language, Kind], list[str]] = defaultdict(list)
        for language, kind, text in sorted(names):
            self._names[language, kind].append(text)

    def written(self) -> Iterator[Stream]:
        for group in self._written:
            stories = [item.story for item in group]
            yield self._stream([stories[:2], stories[2:]])

    def twins(self) -> Stream:
        """One report told again and again of other names and numbers, as a template would."""
        group = self._group(self._language(), named=True)
        twins = [list(self._twin(group)) for _ in range(self._random.choice(_EVENTS))]
        return self._stream(twins, self._random.choice((0, 300, None)))

    def strangers(self) -> Stream:
        """Written stories of different events, drawn by chance."""
        events = self._random.sample(self._pools[-1], self._random.choice(_EVENTS[:5]))
        return self._stream(
            [[self._random.choice(event).story] for event in events], self._random.choice((0, None))
        )

    def coincidences(self) -> Stream:
        """Written stories of different events that happen to have a word or a name in common."""
        random = self._random
        events = random.choice(self._sharing_a_term)
        chosen = random.sample(sorted(events), min(len(events), random.choice(_EVENTS[:4])))
        return self._stream([[events[event]] for event in chosen], random.choice((0, 0, None)))

    def namesakes(self) -> Stream:
        """Unrelated stories that are made to have a place, a body or a date in common."""
        random, language = self._random, self._language()
        kind = random.choice((Kind.PLACE, Kind.PLACE, Kind.ORGANISATION, Kind.NUMBER, Kind.NUMBER))
        # A well-known name, since two stories that share an obscure one are seldom unrelated.
        stories = (item for item in random.sample(self._real, 200) if item.language is language)
        known = (
            name.text
            for item in stories
            for name in _in_title(item)
            if name.kind is kind and name.entity
        )
        date = datetime(random.randint(2020, 2030), random.randint(1, 12), random.randint(1, 28))
        shared = next(known, random.choice(_DATES[language]).format(date))

        def sharing(item: Analysed) -> Story:
            story, own = item.story, [name.text for name in _in_title(item) if name.kind is kind]
            if not own:
                return replace(story, title=f"{shared} {story.title}")
            return replace(
                story,
                title=story.title.replace(own[0], shared),
                text=story.text.replace(own[0], shared),
            )

        groups = [self._group(language) for _ in range(random.choice(_EVENTS[:5]))]
        return self._stream(
            [list(map(sharing, group)) for group in groups], random.choice((0, 0, None))
        )

    def stubs(self) -> Stream:
        """Unrelated stories with a column's name, an outlet's suffix or a stub in common."""
        random, language = self._random, self._language()
        donor = self._group(language)[0].story
        units, between = (
            (list(donor.title), "") if language is Language.CHINESE else (donor.title.split(), " ")
        )
        tag = between.join(units[: random.randint(2, 4) * (1 if between else 2)])
        stub = donor.text[: random.choice((40, 80, 160, 300))]
        title, text = random.choice(
            (
                ("{tag}: {title}", ""),
                ("{tag}: {title}", ""),
                ("{tag}: {title}", "{text}"),
                ("{title} / {tag}", ""),
                ("{title}", "{stub}"),
                ("{title}", "{title} {stub}"),
                ("{title}", "{text:.80}\n{stub}"),
            )
        )

        def changed(item: Analysed) -> Story:
            parts = {"tag": tag, "stub": stub, "title": item.story.title, "text": item.story.text}
            return replace(item.story, title=title.format(**parts), text=text.format(**parts))

        groups = [self._group(language) for _ in range(random.choice(_EVENTS))]
        return self._stream([list(map(changed, group)) for group in groups])

    def _language(self) -> Language:
        return self._random.choice((Language.ENGLISH, Language.ENGLISH, Language.CHINESE))

    def _group(self, language: Language, *, named: bool = False) -> Group:
        pool = self._random.choice(self._pools)
        while True:
            group = [item for item in self._random.choice(pool) if item.language is language]
            if group and all(_in_title(item) if named else item.story.title for item in group):
                return group

    def _twin(self, group: Group) -> Iterator[Story]:
        random, swaps = self._random, dict[str, str]()
        for item in group:
            for name in item.names:
                leads = name is _in_title(item)[0]
                if name.text not in swaps and (leads or random.random() < _SWAPPED):
                    swaps[name.text] = random.choice(self._names[item.language, name.kind])
                    # A surname alone follows its full name.
                    if name.kind is Kind.PERSON:
                        swaps.setdefault(name.text.split()[-1], swaps[name.text].split()[-1])
        names = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))
        numbers: dict[str, str] = {}

        def renumbered(match: re.Match[str]) -> str:
            digits = match[0]
            other = str(random.randrange(10 ** (len(digits) - 1), 10 ** len(digits)))
            return numbers.setdefault(digits, other if random.random() < _SWAPPED else digits)

        def swapped(text: str) -> str:
            return _DIGITS.sub(renumbered, names.sub(lambda match: swaps[match[0]], text))

        for item in group:
            yield replace(
                item.story, title=swapped(item.story.title), text=swapped(item.story.text)
            )

    def _stream(self, events: list[list[Story]], characters: int | None = None) -> Stream:
        """Hours or days apart, at a time of the real stream, and often from one source."""
        random, real = self._random, self._random.choice(self._real).story
        assert real.published
        hours, one_source = random.choice((3, 12, 48)), random.random() < 0.5
        source = random.choice(("", real.source))
        self._made += 1
        timed, labels = [], dict[str, str | None]()
        for event, stories in enumerate(events):
            start = real.published + timedelta(hours=random.uniform(0, hours))
            for place, story in enumerate(stories):
                time = start + place * timedelta(hours=random.expovariate(1 / 6))
                story = replace(
                    story,
                    id=f"{self._made}-{event}-{place}",
                    text=story.text[:characters],
                    published=time,
                    source=source if one_source and not place else story.source,
                )
                timed.append((time, story))
                labels[story.id] = str(event)
        analysed = [self._analyser(story) for _, story in sorted(timed, key=lambda pair: pair[0])]
        return Stream("invented", analysed, {level: dict(labels) for level in Level})


def _in_title(item: Analysed) -> list[Name]:
    return [name for name in item.names if name.text in item.story.title and not name.credit]
