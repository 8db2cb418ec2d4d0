"""The Chinese half of the lexicon, and the characters that names are made of."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files

import numpy as np
import rjieba
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.entities.gazetteer import known_names
from newsloom.gloss.cedict import cedict_entries
from newsloom.text.characters import fold
from newsloom.text.lexicon import NameCharacters, Role
from training.lexicon_entry import Entry, rarity, word_lists

HAN_WORD = re.compile(r"[\u3400-\u9fff]+")
_TAGS = {"nr": Kind.PERSON, "nrt": Kind.PERSON, "nrfg": Kind.PERSON}
_TAGS |= {"ns": Kind.PLACE, "nt": Kind.ORGANISATION}


def chinese_entries(texts: Iterable[str]) -> tuple[dict[str, Entry], NameCharacters]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(rjieba.cut(fold(text), False))
    tagged = _jieba_dictionary()
    ordinary, proper, foreign, surnames = _read_cedict()
    names = {form: kind for form, (kind, _) in known_names().items() if HAN_WORD.fullmatch(form)}
    words = {word for word, count in counts.items() if count > 1 and HAN_WORD.fullmatch(word)}
    words |= {word for word, (count, tag) in tagged.items() if count > 20 and tag in _TAGS}
    total, entries = counts.total(), {}
    for word in words | ordinary | proper | set(names):
        count, tag = tagged.get(word, (0, ""))
        entry = entries[word] = Entry(word, rarity=rarity(counts[word] / total + count / 6e8))
        # Two characters that jieba leaves apart are mostly two words, unless they are a name.
        entry.compound = word not in tagged and (len(word) > 2 or word in names)
        if word in names:
            entry.kind = names[word]
        elif word in foreign and word not in ordinary:
            entry.kind = _TAGS.get(tag, Kind.PERSON)
        elif len(word) > 1 and word not in ordinary and (len(word) > 2 or word in proper):
            entry.kind = _TAGS.get(tag, Kind.CONTENT)
            if tag == "nr" and word[0] not in surnames and word not in proper:
                entry.kind = Kind.CONTENT
    for word in ordinary | proper:
        if len(word) == 2 and word not in tagged:
            entries[word].compound |= min(entries.get(c, Entry(c)).rarity for c in word) > 58
    lists = word_lists("chinese")
    for role, members in lists["roles"].items():
        for word in members.split():
            entry = entries.setdefault(word, Entry(word))
            entry.role = Role[role.upper()]
    for word in lists["lists"]["units"].split():
        entries.setdefault(word, Entry(word)).unit = True
    people = [
        word
        for word, (_, tag) in tagged.items()
        if tag in ("nr", "nrfg") and len(word) == 3 and word[0] in surnames and word not in foreign
    ]
    return entries, NameCharacters(
        surname=_rarities(name[0] for name in people),
        given=_rarities("".join(name[1:] for name in people)),
        foreign=_rarities("".join(foreign | {w for w, (_, t) in tagged.items() if t == "nrt"})),
    )


def _jieba_dictionary() -> dict[str, tuple[int, str]]:
    rows = map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    return {word: (int(count), tag) for word, count, tag in rows if HAN_WORD.fullmatch(word)}


def _read_cedict() -> tuple[set[str], set[str], set[str], set[str]]:
    """Ordinary words, proper nouns, transliterated names, and surnames."""
    ordinary, proper, foreign, surnames = set(), set(), set(), set()
    for word, pinyin, senses in cedict_entries():
        if not HAN_WORD.fullmatch(word):
            continue
        (proper if pinyin[0].isupper() else ordinary).add(word)
        if len(word) == 1 and any(sense.startswith("surname") for sense in senses):
            surnames.add(word)
        elif len(word) > 1 and pinyin[0].isupper() and senses[0].endswith("name)"):
            foreign.add(word)
    return ordinary, proper, foreign, surnames


def _rarities(characters: Iterable[str]) -> NDArray[np.uint8]:
    counts = Counter(characters)
    rarities, total = np.zeros(0xA001, np.uint8), counts.total()
    for character, count in counts.items():
        if count > 1:
            rarities[ord(character)] = rarity(count / total)
    return rarities
