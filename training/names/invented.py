"""Texts with names that nobody has, so that the tagger learns their form and setting.

The labelled stories have little of the mainland's business news, whose names are mostly new.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from newsloom.analysed import Kind
from newsloom.entities.store import KnowledgeBase, known_names
from newsloom.story import Story
from training.lexicon_entry import word_lists
from training.names.labels import Labelled

_SLOT = re.compile(r"\{(\w+)\}")
_NOUN = re.compile(r" an? ([a-z]{4,8}) (?:of|in|on|for|to) ")
_TWO_WORDS = re.compile("[A-Z][a-z]+ [A-Z][a-z]+")
_PUBLIC_BODY = re.compile("[部局署院會会黨党府處处台社隊队校學学軍军盟國国宮宫報报辦办]$")


class Inventor:
    """`known` lends its words and its names, of which new ones are made."""

    def __init__(self, known: list[Labelled], words: list[str], random: Random) -> None:
        lists = word_lists("business")
        self._sentences = lists.pop("sentences").strip().split("\n")
        self._characters = "".join(lists.pop("brand_characters").split())
        self._lists = {name: text.split() for name, text in lists.items()}
        self._words, self._random = words, random
        names = sorted({item for _, names in known for item in names.items()})
        people = [name for name, kind in names if kind == Kind.PERSON and not name.isascii()]
        self._people = [name for name in people if len(name) == 3]
        self._foreigners = [name for name in people if len(name) > 3 and name.isalpha()]
        self._places = sorted(
            label
            for key, (kind, label) in known_names().items()
            if kind == Kind.PLACE and key == label.lower() and label.isalpha()
        )
        self._companies = sorted(
            key
            for key, kind, _, doubtful in KnowledgeBase().forms()
            if kind == Kind.ORGANISATION and not (doubtful or key.isascii())
            if len(key) < 5 and not _PUBLIC_BODY.search(key)
        )
        self._surnames = sorted(
            name.split()[1]
            for name, kind in names
            if kind == Kind.PERSON and _TWO_WORDS.fullmatch(name)
        )
        self._nouns = [noun for story, _ in known for noun in _NOUN.findall(story.text)]
        self._latin = [
            name
            for name, kind in names
            if kind == Kind.ORGANISATION and name.isascii() and name.isalpha() and len(name) > 3
        ]

    def sentences(self, count: int) -> Iterator[Labelled]:
        for _ in range(count):
            yield self._filled(self._random.choice(self._sentences))

    def renamed(self, example: Labelled) -> Labelled:
        """A real story, with other names in it."""
        story, names = example
        changes = {}
        for name, kind in names.items():
            if not any(name in other and name != other for other in names):
                changes[name] = self._in_place_of(name, kind)
        title, text = story.title, story.text
        for old, new in changes.items():
            title, text = title.replace(old, new), text.replace(old, new)
        names = {changes.get(name, name): kind for name, kind in names.items()}
        return Labelled(replace(story, title=title, text=text), names)

    def _in_place_of(self, name: str, kind: Kind) -> str:
        if not name.isascii():
            if kind == Kind.PERSON and len(name) == 3:
                return self._person()
            company = kind == Kind.ORGANISATION and not _PUBLIC_BODY.search(name)
            return self._random.choice([name, self._company()[0]]) if company else name
        one, two = self._random.choices(self._latin, k=2)
        if kind == Kind.PERSON and name.count(" ") == 1:
            initial = name.replace(" ", f" {one[0].upper()}. ")
            link = self._random.choice(["-", "-", " al-", " el-"])
            double = name + link + self._random.choice(self._surnames)
            return self._random.choices([name, initial, double, self._romanised()], [9, 4, 1, 2])[0]
        if not (name.isalpha() and name.istitle()):
            return name
        if kind == Kind.PLACE and (chance := self._random.random()) < 0.7:
            place = self._random.choice(self._places)
            if chance < 0.03:
                return f"{place}-{self._any('links')}-{self._random.choice(self._places)}"
            return f"{one[:3]}{two[-3:]}-{place}".title() if chance < 0.1 else place
        # Many a company has an ordinary word for its name.
        ordinary = kind == Kind.ORGANISATION and self._random.random() < 0.5
        return (self._random.choice(self._nouns) if ordinary else one[:3] + two[-3:]).title()

    def _filled(self, sentence: str) -> Labelled:
        company, full = self._company()
        organisations = {
            "company": company,
            "full": full,
            "known": self._random.choice(self._companies),
            "peer": self._random.choice(self._companies),
            "other": self._company()[0],
            "third": self._company()[0],
            "investor": self._brand() + self._any("financial_trades"),
            "backer": self._brand() + self._any("financial_trades"),
            "foreign": self._foreign_company(),
            "rival": self._foreign_company(),
            "agency": self._any("agencies"),
            "ministry": self._any("agencies"),
            "local": self._any("cities") + self._any("local_agencies"),
            "abroad": self._any("countries") + self._any("state_bodies"),
            "body": self._any("affairs") + self._any("bodies"),
            "outlet": self._any("outlets"),
        }
        slots = {slot: (name, Kind.ORGANISATION) for slot, name in organisations.items()}
        slots |= {slot: (self._person(), Kind.PERSON) for slot in ("person", "colleague")}
        slots |= {slot: (self._romanised(), Kind.PERSON) for slot in ("host", "guest")}
        slots["foreigner"] = self._any("namesakes"), Kind.PERSON
        slots["city"] = self._any("cities"), Kind.PLACE
        names = {name: Kind.ORGANISATION for name in self._lists["agencies"] if name in sentence}

        def fill(slot: re.Match[str]) -> str:
            if slot[1] == "number":
                return str(self._random.randrange(99))
            if slot[1] not in slots:
                return self._any(slot[1])
            name, kind = slots[slot[1]]
            names[name] = kind
            return name

        return Labelled(Story(text=_SLOT.sub(fill, sentence)), names)

    def _company(self) -> tuple[str, str]:
        """Its short name and its registered one."""
        brand, trade, city = self._brand(), self._any("trades"), self._any("cities")
        short = brand + trade * (self._random.random() < 0.8)
        stem, form = brand + trade.replace("股份", "").replace("集团", ""), self._any("legal_forms")
        bracketed = f"{stem}（{city}）{form}"
        return short, self._random.choice([city + stem + form] * 2 + [stem + form, bracketed])

    def _foreign_company(self) -> str:
        one, two = self._random.choices(self._latin, k=2)
        coined = one[:3] + two[-3:], one[:4] + two[:4], one[0].lower() + two[:3]
        return self._random.choice([one, one, one, *coined])

    def _brand(self) -> str:
        chance = self._random.random()
        if chance < 0.2:
            return self._random.choice(self._words)
        if chance < 0.3:
            return self._random.choice(self._foreigners)[:3]
        if chance < 0.5:
            return self._random.choice(self._people)[1] + self._random.choice(self._characters)
        return "".join(self._random.choices(self._characters, k=2))

    def _person(self) -> str:
        one, two, three = self._random.choices(self._people, k=3)
        return one[0] + two[1] * (self._random.random() < 0.7) + three[2]

    def _romanised(self) -> str:
        """With a hyphen in the given name, as Taiwan, Hong Kong and Korea write it."""
        first, second = self._any("syllables").title(), self._any("syllables")
        return f"{self._any('family_names')} {first}-{second}"

    def _any(self, name: str) -> str:
        return str(self._random.choice(self._lists[name]))
