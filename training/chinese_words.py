"""The Chinese half of the lexicon, and the characters that names are made of."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files

import numpy as np
import rjieba
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.entities.store import known_names
from newsloom.gloss.dictionary import cedict_entries
from newsloom.text.character_table import plain_text
from newsloom.text.chinese_names import NameCharacters
from newsloom.text.lexicon import Role
from training.lexicon_entry import Entry, rarity, word_lists

HAN_WORD = re.compile(r"[\u3400-\u9fff]+")
JIEBA_KINDS = {"nr": Kind.PERSON, "nrt": Kind.PERSON, "nrfg": Kind.PERSON}
JIEBA_KINDS |= {"ns": Kind.PLACE, "nt": Kind.ORGANISATION}
# A name's characters are no rarer than this, on average.
_PLAUSIBLE = 62
# Peoples, weekdays, money, and pairs of countries have capitals in CC-CEDICT, or tags in jieba.
_NO_NAME = re.compile(
    ".*[人币皇式语杀独]|.家|(?:周|星期|礼拜).|.元|[中美英法德俄日韩朝印欧港台]{2}"
)
_PLACE_ENDINGS = "省市县区镇乡村州岛郡山河湖江海湾港峡路街桥场园寺门城洲邦原"
_ORGANISATION_ENDINGS = "司团行学院会所心织盟部局厅署处社报台党队军府馆厂委办校站"


def chinese_entries(
    texts: Iterable[str], transliterations: Iterable[str]
) -> tuple[dict[str, Entry], NameCharacters]:
    counts: Counter[str] = Counter()
    guessed: Counter[str] = Counter()
    for text in map(plain_text, texts):
        counts.update(rjieba.cut(text, False))
        guessed.update(word for word, tag in rjieba.tag(text) if tag == "nr")
    tagged = jieba_dictionary()
    # Characters that were only the pieces of a much reported name are no commoner for that.
    for name, count in guessed.items():
        for character in name if len(name) > 2 and name not in tagged else "":
            counts[character] = max(counts[character] - count, 2)
    ordinary, proper, surnames = _read_cedict()
    foreign = {
        name for name in transliterations if not re.search("[省市县区镇乡村州岛山河湖]", name)
    }
    # jieba's dictionary has the names of the past; its guesses in the news have today's.
    people = set(guessed) | {word for word, (_, tag) in tagged.items() if tag in ("nr", "nrfg")}
    people = {
        word for word in people - foreign - ordinary if len(word) == 3 and word[0] in surnames
    }
    characters = NameCharacters(
        surname=_rarities(name[0] for name in people),
        given=_rarities("".join(name[1:] for name in people)),
        foreign=_rarities("".join(foreign)),
    )

    names = {form: kind for form, (kind, _) in known_names().items() if HAN_WORD.fullmatch(form)}
    words = {word for word, count in counts.items() if count > 1 and HAN_WORD.fullmatch(word)}
    words |= {word for word, (count, tag) in tagged.items() if count > 2 and tag in JIEBA_KINDS}
    total, entries = counts.total(), {}
    for word in words | ordinary | proper | set(names):
        count, tag = tagged.get(word, (0, ""))
        entry = Entry(word, rarity=rarity(counts[word] / total + count / 6e8))
        # Two characters that jieba leaves apart are mostly two words, unless they are a name.
        entry.compound = word not in tagged and (len(word) > 2 or word in names)
        if word in names:
            no_person = names[word] == Kind.PERSON and _NO_NAME.fullmatch(word)
            entry.kind = Kind.CONTENT if no_person else names[word]
        elif len(word) > 1 and word not in ordinary and not _NO_NAME.fullmatch(word):
            kind = JIEBA_KINDS.get(tag, Kind.PERSON if word in foreign else Kind.CONTENT)
            listed = (word in foreign and tag in JIEBA_KINDS) or (
                word in proper and kind != Kind.PERSON
            )
            # 高|水平 only looks like a surname and a given name.
            phrase = len(word) == 3 and word[1:] in ordinary and counts[word[1:]] > 200
            if listed or (not phrase and _is_plausible(word, kind, characters)):
                entry.kind = kind
        if entry.kind != Kind.CONTENT or counts[word] or word in ordinary or word in proper:
            entries[word] = entry
    for word in ordinary | proper:
        if len(word) == 2 and word not in tagged:
            entries[word].compound |= min(entries.get(c, Entry(c)).rarity for c in word) > 58
    _add_closed_classes(entries)
    return entries, characters


def _is_plausible(word: str, kind: Kind, characters: NameCharacters) -> bool:
    """jieba's tags are noisy: it has 安全法 as a person, and 香港市民 as a place."""
    as_chinese, as_foreign = characters.rarities(word)
    if kind == Kind.PERSON:
        # Almost any two characters could be a name, so they must be very like one.
        limit = {2: 105, 3: 3 * _PLAUSIBLE}.get(len(word), 0)
        chinese = as_chinese <= limit and word[-1] not in "法方裔区周"
        return chinese or as_foreign <= _PLAUSIBLE * len(word)
    if len(word) < 3:
        return False
    if kind == Kind.PLACE:
        return word[-1] in _PLACE_ENDINGS or as_foreign <= _PLAUSIBLE * len(word)
    return word[-1] in _ORGANISATION_ENDINGS and not re.fullmatch(".国公司", word)


def _add_closed_classes(entries: dict[str, Entry]) -> None:
    lists = word_lists("chinese")
    for role, members in lists["roles"].items():
        for word in members.split():
            entry = entries.setdefault(word, Entry(word))
            entry.role = Role[role.upper()]
            entry.kind = Kind.CONTENT if entry.role == Role.STOP else entry.kind
    for word in lists["lists"]["units"].split():
        entries.setdefault(word, Entry(word)).unit = True


def jieba_dictionary() -> dict[str, tuple[int, str]]:
    rows = map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    return {word: (int(count), tag) for word, count, tag in rows if HAN_WORD.fullmatch(word)}


def _read_cedict() -> tuple[set[str], set[str], set[str]]:
    """Ordinary words, proper nouns and surnames."""
    ordinary: set[str] = set()
    proper: set[str] = set()
    surnames: set[str] = set()
    for word, pinyin, senses in cedict_entries():
        if HAN_WORD.fullmatch(word):
            (proper if pinyin[0].isupper() else ordinary).add(word)
        if len(word) == 1 and any(sense.startswith("surname") for sense in senses):
            surnames.add(word)
    return ordinary, proper, surnames


def _rarities(characters: Iterable[str]) -> NDArray[np.uint8]:
    counts = Counter(characters)
    rarities, total = np.zeros(0xA001, np.uint8), counts.total()
    for character, count in counts.items():
        if count > 1:
            rarities[ord(character)] = rarity(count / total)
    return rarities
