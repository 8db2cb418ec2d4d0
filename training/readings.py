"""Build the table of how names are read in each region, and of the words that show the region."""

import re
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from importlib.resources import files
from math import log
from pathlib import Path

import numpy as np
from anyascii import anyascii
from hanja.table import hanja_table
from opencc import OpenCC
from pypinyin import Style, lazy_pinyin
from ToJyutping import get_jyutping_text

from newsloom.analysed import Kind
from newsloom.arrays.lines import join_lines
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.entities.regions import OPENING
from newsloom.entities.store import known_names
from newsloom.gloss.readings import CHINA, HONG_KONG, KOREA, READINGS_FILE, TAIWAN, unaccented
from newsloom.gloss.romanisation import sounds_foreign
from newsloom.text.character_table import plain_text
from newsloom.text.characters import spelling
from newsloom.text.segmenter import Segmenter
from training.corpora import Split
from training.name_pairs import Labelled, english_names, labelled_stories, read_list
from training.proper_nouns import chinese_surnames, ordinary_chinese

OUTLET_HOMES = {"CNA": TAIWAN, "RTHK": HONG_KONG}
Table = dict[str, str]


def _listed(readings: str) -> Table:
    return {item[0]: item[1:] for item in readings.split()}


def _rules(rules: str) -> list[tuple[str, ...]]:
    """Each is a pattern, ">" and what replaces it."""
    return [tuple(rule.split(">")) for rule in rules.split()]


# As surnames, these are not read as they usually are.
_SURNAME_PINYIN = _listed("曾zeng 单shan 解xie 仇qiu 区ou 查zha 朴piao 乐yue 沈shen 覃qin 翟zhai")
_KOREAN_SURNAMES = _listed("""
    金kim 李lee 朴park 崔choi 郑chung 姜kang 赵cho 尹yoon 张jang 林lim 韩han 吴oh 申shin 徐seo
    权kwon 黄hwang 安ahn 宋song 柳ryu 洪hong 全jeon 高ko 文moon 孙son 梁yang 裴bae 白baek
    曹cho 许heo 南nam 刘yoo 沈shim 卢roh 河ha 禹woo 魏wi 秋choo 具koo 罗na 车cha
""")
# From Jyutping to the spelling of Hong Kong's identity cards and street signs.
_CANTONESE = _rules(r"""
    ^j(?=yu)> ^j>y ^[zc]>ch ^s(?=oe|ek|ing|eoi|eon|yu)>sh ^b>p ^d>t ^g>k aa>a yu$>ue (?<=.)yu>ue
    ^yu(?=[nt])>yue ^ue$>yu eoi>ui eo>u oe>eu ou$>o ^si$>sze ^lei$>lee ^wa$>wah ^(ch|sh)ue$>\1u
""")
# From the Revised Romanisation to what Koreans write in their own names.
_KOREAN = _rules(r"""
    yeong>young yeo(?=l$)>yu eong>ung ^hui$>hee ^(s|j)u$>\1oo ^u$>woo ^(h|j|y)un$>\1oon
    (?<!n)g$>k ^gi$>ki
""")
# Small kana change the sound before or after them. Long vowels go unmarked.
_SMALL_KANA = {"ャ": "+ya", "ュ": "+yu", "ョ": "+yo", "ッ": "*"}
_HEPBURN = _rules(r"(sh|ch|j)i\+y>\1 i?\+> ou(?!e)|oo>o uu>u \*(.?)>\1\1")


def main(corpora: Path) -> None:
    characters = sorted(set(plain_text(_common_characters())))
    to_traditional = OpenCC("s2t").convert
    spell: dict[str, Callable[[str], str]] = {
        CHINA: lambda character: lazy_pinyin(character)[0].replace("v", "u"),
        TAIWAN: _wade_giles,
        HONG_KONG: lambda character: _respelt(
            get_jyutping_text(to_traditional(character))[:-1], _CANTONESE
        ),
        KOREA: lambda character: _respelt(
            anyascii(hanja_table.get(to_traditional(character), "?")).lower(), _KOREAN
        ),
    }
    tables: dict[str, Table] = {}
    split = Split(corpora, "dense", "train")
    labelled = [
        (OUTLET_HOMES.get(story.source), plain_text(name.text), name)
        for story, names in labelled_stories(split)
        for name in names
    ]
    people = {(text, name.english) for _, text, name in labelled if name.kind == Kind.PERSON}
    for home, read in spell.items():
        syllables = {c: s for c in characters if re.fullmatch("[a-z]+", s := read(c))}
        surnames = {c: syllables[c] for c in sorted(chinese_surnames()) if c in syllables}
        seen = sorted({(text, name) for outlet, text, name in labelled if outlet == home})
        tables[home] = syllables | _commonest(_spelt_syllables(seen, syllables))
        tables[f"{home} surnames"] = surnames | _commonest(_surnames(seen, surnames))
    tables[f"{CHINA} surnames"] |= _SURNAME_PINYIN
    tables[CHINA] |= _listed("晟sheng 都du 行xing 蔚wei")
    tables[f"{KOREA} surnames"] = _KOREAN_SURNAMES
    tables |= _japanese()
    foreign = _foreign(corpora, people)
    tables["foreign"] = {part: word for part, (word, _) in foreign.items()}
    tables["common foreign"] = {part: word for part, (word, use) in foreign.items() if use > 30}
    tables["known in pinyin"] = _known_in_pinyin(
        corpora, tables[CHINA], tables[f"{CHINA} surnames"]
    )
    tables["ordinary words"] = dict.fromkeys(ordinary_chinese(), "")
    tables["local words"] = _local_words(split)
    columns = {
        name: join_lines(cell for row in sorted(table.items()) for cell in row)
        for name, table in tables.items()
    }
    save_table(READINGS_FILE, **columns)


def _common_characters() -> str:
    """The characters in common use, in either script."""
    every = "".join(map(chr, range(0x4E00, 0xA000)))
    return "".join(every.encode(code, "ignore").decode(code) for code in ("gb2312", "big5hkscs"))


def _respelt(reading: str, rules: Iterable[tuple[str, ...]]) -> str:
    for pattern, spelt in rules:
        reading = re.sub(pattern, spelt, reading)
    return reading


def _wade_giles(character: str) -> str:
    """As passports have it, without apostrophes or accents."""
    reading = spelling(lazy_pinyin(character, Style.WADEGILES)[0]).replace("v", "u")
    return "yi" if reading == "i" else reading


def _commonest(pairs: Iterable[tuple[str, str]]) -> Table:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chinese, english in pairs:
        counts[chinese][english] += 1
    return {chinese: seen.most_common(1)[0][0] for chinese, seen in counts.items()}


def _alike(spelt: str, by_rule: str) -> bool:
    """Whether a spelling is a variant of the rule's, and not another region's or a translation."""
    if not re.fullmatch("[^aeiou]*(?:[aeiou]+(?:ng|[hkmnpt])?|z)", spelt):
        return False
    spelt, by_rule = (re.sub("^(ts|ch)", "C", word) for word in (spelt, by_rule))
    return spelt[:1] == by_rule[:1] and SequenceMatcher(None, spelt, by_rule).ratio() > 0.6


def _surnames(names: list[tuple[str, Labelled]], by_rule: Table) -> Iterator[tuple[str, str]]:
    """From Chan Mo-po, or from Paul Chan."""
    for text, name in names:
        words = name.english.lower().split()
        if name.kind == Kind.PERSON and len(text) == 3 and len(words) == 2 and text[0] in by_rule:
            surname = words[0] if "-" in words[1] else words[1]
            if "-" in words[1] or _alike(surname, by_rule[text[0]]):
                yield text[0], surname


def _spelt_syllables(
    names: list[tuple[str, Labelled]], by_rule: Table
) -> Iterator[tuple[str, str]]:
    """The rule's spelling counts once too, since one person's may be a whim."""
    yield from by_rule.items()
    for text, name in names:
        words = re.split("[ -]", name.english.lower())
        for character, word in zip(text, words, strict=False):
            if len(words) >= len(text) and _alike(word, by_rule.get(character, "")):
                yield from [(character, word)] * (1 + (name.kind == Kind.PLACE))


def _known_in_pinyin(corpora: Path, syllables: Table, surnames: Table) -> Table:
    """The people whom English news writes in pinyin, as it would wherever the story came from."""
    syllable, surname = ("|".join(sorted(set(table.values()))) for table in (syllables, surnames))
    name = re.compile(f"(?:{surname}) (?:{syllable}){{2}}")
    pairs = (" ".join(run.split()[-2:]) for run in english_names(corpora))
    return {pair: "" for pair in pairs if name.fullmatch(pair.lower())}


def _japanese() -> dict[str, Table]:
    """The likeliest reading of each name in IPAdic, by its characters as Chinese writes them."""
    data = (files("ipadic") / "dicdir" / "sys.dic").read_bytes()
    trie, size = struct.unpack_from("<2I", data, 24)
    row = np.dtype([("context", "V6"), ("cost", "<i2"), ("features", "<u4"), ("spare", "<u4")])
    words = np.frombuffer(data, row, size // row.itemsize, 72 + trie)
    features, to_traditional = data[72 + trie + size :], OpenCC("jp2t").convert
    classes = {"人名,姓": "surnames", "人名,名": "given names", "地域,一般": "places"}
    entry = re.compile(
        f"名詞,固有名詞,({'|'.join(classes)}),.,.,([\u4e00-\u9fff々]{{1,3}}),([ァ-ヶ]+),"
    )
    tables: dict[str, Table] = {f"Japan {name}": {} for name in classes.values()}
    for start in words["features"][words["cost"].argsort(kind="stable")].tolist():
        if found := entry.match(features[start : features.index(0, start)].decode()):
            kanji = plain_text(to_traditional(re.sub("(.)々", r"\1\1", found[2])))
            tables[f"Japan {classes[found[1]]}"].setdefault(kanji, _hepburn(found[3]))
    return tables


def _hepburn(katakana: str) -> str:
    letters = "".join(_SMALL_KANA.get(kana) or anyascii(kana) for kana in katakana)
    return _respelt(letters.lower(), _HEPBURN)


def _foreign(corpora: Path, people: set[tuple[str, str]]) -> dict[str, tuple[str, float]]:
    """Each transliterated part of a name: its original, if one clearly leads, and its use."""
    in_news: Counter[str] = Counter()
    for name, count in english_names(corpora).items():
        in_news.update(dict.fromkeys(name.lower().split(), count))
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in read_list(corpora, "name-tokens"):
        english = unaccented(row["en"])
        if english in "".join(lazy_pinyin(row["zh"])) and not in_news[english]:
            continue  # part of a Chinese name
        counts[plain_text(row["zh"])][english.title()] += row["count"] * log(2 + in_news[english])
    for text, english in sorted(people):
        parts, words = re.split("[·•‧・．-]", text), english.split()
        if len(parts) == len(words):
            for part, word in zip(parts, words, strict=True):
                counts[part][word] += 20
    # The knowledge base has surnames that are newer than the list: 斯塔默.
    for form, (kind, label) in known_names().items():
        surname = re.search(r" ((?:[a-z]+[ -])*[A-Z]\w+)$", label)
        is_part = len(form) <= 5 and form not in counts and sounds_foreign(form, as_person=True)
        if kind == Kind.PERSON and surname and is_part:
            counts[form][surname[1]] = 40
    return {
        chinese: (best, seen[best])
        for chinese, seen in counts.items()
        if re.fullmatch("[\u4e00-\u9fff]+", chinese)
        and seen[best := max(sorted(seen), key=seen.__getitem__)] > 0.5 * sum(seen.values())
        and (len(chinese) > 1 or seen[best] > 15)
    }


def _local_words(split: Split) -> Table:
    segment = Segmenter(Config())
    stories: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = {TAIWAN: Counter(), HONG_KONG: Counter()}
    for story in split.stories:
        if home := OUTLET_HOMES.get(story.source):
            stories[home] += 1
            counts[home].update(segment(story).words[:OPENING].split("\n"))
    taiwan, hong_kong = counts[TAIWAN], counts[HONG_KONG]
    odds = {
        word: log(
            (taiwan[word] / stories[TAIWAN] + 1e-3) / (hong_kong[word] / stories[HONG_KONG] + 1e-3)
        )
        for word, count in (taiwan + hong_kong).items()
        if count >= 10 and word.isalpha()
    }
    return {word: f"{value:.1f}" for word, value in odds.items() if abs(value) > 1}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
