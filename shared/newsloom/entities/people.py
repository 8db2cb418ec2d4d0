"""The English of a person's name that no knowledge base has."""

import re
from functools import lru_cache

from newsloom.entities.regions import Regions
from newsloom.gloss.readings import CHINA, HONG_KONG, JAPAN, KOREA, TAIWAN, readings
from newsloom.gloss.romanisation import foreign_name, sounds_foreign

_PARTS = re.compile("[·•‧・.-]")


def person_in_english(name: str, regions: Regions, *, is_byline: bool) -> str:
    """`name` is in plain form. The answer is empty if the reading would be a mere guess."""
    # Surnames such as 葛林 pass for Chinese names, and are told from them by the story's country.
    abroad = regions.home not in ("", CHINA, TAIWAN, HONG_KONG, JAPAN, KOREA)
    home = regions.origin if is_byline and regions.origin else _home(name, regions)
    return _read(name, home, JAPAN in regions.votes, abroad)


def _home(name: str, regions: Regions) -> str:
    """Whose spelling a name takes, if it is a Chinese or a Korean one."""
    votes, origin = regions.votes, regions.origin
    koreas = votes.count(KOREA) + votes.count("North Korea")
    if koreas > len(votes) / 2 and name[0] in readings().column(f"{KOREA} surnames"):
        return KOREA
    mainland, taiwan, hong_kong = map(votes.count, (CHINA, TAIWAN, HONG_KONG))
    local = HONG_KONG if hong_kong + (origin == HONG_KONG) > taiwan else TAIWAN
    local_votes = max(taiwan, hong_kong)
    if origin == CHINA:
        return local if local_votes > mainland else CHINA
    if mainland > local_votes + (local == origin):
        return CHINA
    return local if local_votes or origin else ""


@lru_cache(maxsize=1 << 14)
def _read(name: str, home: str, in_japan: bool, abroad: bool) -> str:
    parts = list(filter(None, _PARTS.split(name)))
    if len(parts) > 1:
        words = [part.title() if part.isascii() else foreign_name(part) for part in parts]
        # A surname is of use without the given name, but not the reverse.
        return " ".join(words) if all(words) else words[-1]
    if len(name) < 2:
        return ""
    chinese = readings().person(name, home or CHINA)
    japanese = readings().japanese_person(name)
    if japanese and not sounds_foreign(name):
        if not chinese and (in_japan or " " in japanese):
            return japanese
        if in_japan and name[:2] in readings().column("Japan surnames"):
            return japanese
    if not chinese or sounds_foreign(name, as_person=True):
        return foreign_name(name) or _run_together(name)
    if abroad and (listed := readings().column("foreign").get(name)):
        return listed
    pinyin = readings().person(name, CHINA)
    if pinyin in readings().column("known in pinyin"):
        return pinyin
    return chinese if home else ""


def _run_together(name: str) -> str:
    """Hong Kong and Taiwan put nothing between a foreigner's names."""
    common = readings().column("common foreign")
    for at in range(len(name) - 2, 1, -1) if len(name) > 4 else ():
        if name[:at] in common and name[at:] in common:
            return f"{common[name[:at]]} {common[name[at:]]}"
    return ""
