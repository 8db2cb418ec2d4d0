"""The English half of the lexicon: stems, and what capitals and neighbours say about names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import Stemmer
from babel import Locale

from newsloom.analysed import Kind
from newsloom.entities.store import known_names
from newsloom.text.characters import spelling
from newsloom.text.lexicon import Role
from training.lexicon_entry import Entry, rarity, word_lists

_stem = Stemmer.Stemmer("english").stemWord

_WORD = re.compile(r"[^\W\d_][^\W_]*")
_CAPITALISED = r"[A-Z][^\W_]+"
# A run of capitalised words inside a sentence, with the words around it.
_RUN = re.compile(
    r"(?<![^ ])([a-z]+,?|Mr\.?|Mrs\.?|Ms\.?|Dr\.?) "
    rf"({_CAPITALISED}(?: {_CAPITALISED})*)(?=(,? \w+)?)"
)
_CODE = re.compile(r"\b(?:[A-Z]{1,2}-?\d{1,3}|\d[A-Z])\b")
_SPEAKS = re.compile(r" (?:said|says|told|wrote|added)$|, (?:who|\d\d)$")
_AMERICAN = {"isation": "ization", "is(?=e[ds]?$|ing$)": "iz", "(?<=...)our": "or"}
_AMERICAN |= {"tre(?=s?$)": "ter", "ence(?=s?$)": "ense", "mme(?=s?$)": "m"}
_DEMONYM_ENDINGS = ("n", "an", "ian", "ese", "i", "ean")


def english_entries(texts: Iterable[str]) -> dict[str, Entry]:
    lists = word_lists("english")
    written: Counter[str] = Counter()
    runs: Counter[tuple[str, str, str]] = Counter()
    codes: Counter[str] = Counter()
    for text in texts:
        written.update(_WORD.findall(text))
        runs.update(_RUN.findall(text))
        codes.update(_CODE.findall(text))
    entries = _counted(written, runs)
    for code, count in codes.items():
        if count >= 5:
            entries[spelling(code)] = Entry(spelling(code), compound=True)
    _add_kinds(entries, runs, lists)
    _add_places(entries, runs, lists)
    _add_closed_classes(entries, lists)
    _add_synonyms(entries, written, lists)
    return entries


def _counted(written: Counter[str], runs: Counter[tuple[str, str, str]]) -> dict[str, Entry]:
    counts: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    raised: Counter[str] = Counter()
    spelt = {word: spelling(word) for word in written}
    for word, count in written.items():
        counts[spelt[word]] += count
        lower[spelt[word]] += count * word.islower()
    for (_, run, _), count in runs.items():
        for word in run.split():
            raised[spelt.get(word, "")] += count
    total = counts.total()
    entries = {
        word: Entry(
            _stem(word),
            capitalised=int(100 * (raised[word] + 0.4) / (raised[word] + lower[word] + 0.5)),
            rarity=rarity(count / total),
            # "cease-fire" is "ceasefire", but "re-sign" is rarely met and "a-go" never.
            compound=len(word) >= 7 and lower[word] >= 10,
        )
        for word, count in counts.items()
        if count >= 3 and word.isascii() and 0 < len(word) < 24
    }
    for word, entry in entries.items():
        for pattern, replacement in _AMERICAN.items():
            american = re.sub(pattern, replacement, word)
            if lower[american] > lower[word] > 0 and len(word) > 5:
                entry.normal_form = _stem(american)
    return entries


def _add_kinds(
    entries: dict[str, Entry], runs: Counter[tuple[str, str, str]], lists: dict[str, Any]
) -> None:
    """A person speaks or has a title, a place follows "in", an organisation follows "the"."""
    titles = {*lists["roles"]["title"].split(), *lists["roles"]["honorific"].split()}
    cues: defaultdict[str, Counter[str]] = defaultdict(Counter)
    full_names: Counter[tuple[str, str]] = Counter()
    for (before, run, after), count in runs.items():
        *others, last = run.lower().split()
        titled = before.lower().rstrip(".") in titles or not titles.isdisjoint(others[-2:])
        seen = cues[last]
        seen["all"] += count
        seen["person"] += count * (before != "the" and (titled or bool(_SPEAKS.match(after))))
        if not others:
            seen["alone"] += count
            seen["place"] += count * (before in ("in", "near"))
            seen["organisation"] += count * (run.isupper() or before == "the")
        elif len(others) == 1 or others[-2] in titles:
            full_names[others[-1], last] += 1
    kinds = {word: _kind(seen) for word, seen in cues.items()}
    surnames: defaultdict[str, list[bool]] = defaultdict(list)
    for first, last in full_names:
        surnames[first].append(kinds[last] == Kind.PERSON)
    for first, followers in surnames.items():
        if sum(followers) > 0.5 * len(followers) and kinds.get(first) in (None, Kind.CONTENT):
            kinds[first] = Kind.PERSON
    for word, kind in kinds.items():
        if entry := entries.get(spelling(word)):
            entry.kind = kind


def _kind(seen: Counter[str]) -> Kind:
    if seen["place"] > 0.15 * seen["alone"] + 0.5 and seen["place"] > seen["person"]:
        return Kind.PLACE
    if seen["organisation"] > 0.5 * seen["all"]:
        return Kind.ORGANISATION
    if seen["person"] > 0.07 * seen["all"]:
        return Kind.PERSON
    # A name that stands alone, often, and never speaks: Google.
    return Kind.ORGANISATION if seen["alone"] > 10 + 0.7 * seen["all"] else Kind.CONTENT


def _add_places(
    entries: dict[str, Entry], runs: Counter[tuple[str, str, str]], lists: dict[str, Any]
) -> None:
    """A well-known place is one term, so North Korea is no South Korea, and so is its adjective."""
    mentioned = Counter(run.lower() for _, run, _ in runs)
    heads = set(lists["roles"]["place_head"].split())
    regions = [name for name in Locale("en").territories.values() if re.fullmatch(r"[\w ]+", name)]
    regions += [*lists["demonyms"], *lists["same"]["place"], "Palestine", "Tibet"]
    places = [*regions, *map(str.strip, lists["lists"]["states"].split(","))]
    for form, (kind, _) in known_names().items():
        if " " not in form and (entry := entries.get(form.lower())) and entry.capitalised > 50:
            entry.kind = kind
        elif kind == Kind.PLACE and mentioned[form] >= 3 and form.split()[-1] not in heads:
            places.append(form)
    for place in places:
        entry = entries.setdefault(spelling(place), Entry(_stem(spelling(place)), capitalised=95))
        entry.kind = Kind.PLACE
        if " " in place:
            entry.compound, entry.capitalised = True, 99
    for region in regions:
        name = spelling(region)
        adjectives = [name[:cut] + end for cut in (None, -1) for end in _DEMONYM_ENDINGS]
        adjectives = [word for word in adjectives if word != name and len(name) > 3]
        if " " in region:
            adjectives = [name + "n"] * name.endswith("a")
        else:
            adjectives = [w for w in adjectives if w in entries and entries[w].capitalised > 80]
        for adjective in [*adjectives, *lists["demonyms"].get(region, "").lower().split()]:
            for form in {adjective, adjective + "s"} - {name}:
                entries[form] = Entry(
                    entries[name].normal_form, Role.DEMONYM, Kind.PLACE, 98, compound=" " in region
                )


def _add_closed_classes(entries: dict[str, Entry], lists: dict[str, Any]) -> None:
    def entry(word: str) -> Entry:
        return entries.setdefault(spelling(word), Entry(_stem(spelling(word))))

    for role, words in lists["roles"].items():
        for word in words.split():
            entry(word).role, entry(word).kind = Role[role.upper()], Kind.CONTENT
    words = {name: text.split() for name, text in lists["lists"].items()}
    for word in words["abbreviations"]:
        entry(word).abbreviation = True
    for forms in words["inflections"]:
        for word in forms.split(","):
            entry(word).normal_form = _stem(forms.split(",")[0])
    months = enumerate(words["months"], 1)
    values = [(Role.MONTH, word, month) for month, forms in months for word in forms.split(",")]
    values += [(Role.NUMBER, word, value) for value, word in enumerate(words["numbers"])]
    values += [(Role.NUMBER, word, 10 * value) for value, word in enumerate(words["tens"], 2)]
    values += [(Role.SCALE, word, value) for word, value in lists["scales"].items()]
    for role, word, value in values:
        entry(word).role, entry(word).value, entry(word).kind = role, value, Kind.CONTENT


def _add_synonyms(entries: dict[str, Entry], written: Counter[str], lists: dict[str, Any]) -> None:
    acronyms = lists["lists"]["acronyms"].split()
    for word in acronyms:
        share = written[word.upper()] / (written[word.upper()] + written[word] + 1)
        # "US" is counted without its dotted form, and in a headline is the country.
        usual = 90 if share > 0.3 or word == "us" else 49
        entries[word + "^"] = Entry(word.upper(), kind=Kind.ORGANISATION, capitalised=usual)
    for kind, names in lists["same"].items():
        for name, others in names.items():
            for form in (name, *others):
                spelt = spelling(form)
                entries[spelt + "^" * (spelt in acronyms)] = Entry(
                    _stem(spelling(name)),
                    kind=Kind[kind.upper()],
                    capitalised=entries[spelt + "^"].capitalised
                    if spelt in acronyms
                    else 90 * (kind != "content"),
                    rarity=100,
                    compound=not form.isalpha(),
                )
