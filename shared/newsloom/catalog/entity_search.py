"""Finding the stories that name a person, place or organisation, in any of its forms.

The name as typed counts wherever it is written. Its other forms come from the knowledge bases, from
the labels that the stream's stories carry, and from the glosses. One of those counts unless the
story means somebody else by it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Kind
from newsloom.catalog.index import IndexReader, Weights
from newsloom.catalog.names import Names, Spelling, form_of
from newsloom.catalog.tokens import CAPITALISED, CAPITALS, tokenize

if TYPE_CHECKING:
    from newsloom.catalog.glossary import Glossary
    from newsloom.entities.resolver import Resolver

# A name's forms, each with a way of writing it.
Forms = dict[str, str]
Spellings = dict[int, Spelling]

# A story in which the model recognised the name matches at least this well.
_RECOGNISED = 0.5
# Of the forms that the stream shows, and of a surname's other bearers, the commonest are sought.
_MOST_FORMS = 8
# Of the stories that give a doubtful surname and never the full name, the latest are read.
_MOST_READ = 300
# A surname that has its capital less often than this is also a common word.
_PROPER = 0.95
_LONGEST_ACRONYM = 3
_BETWEEN_NAMES = re.compile("[ ·•‧・．]")


class EntitySearch:
    """`texts` gives the text of each of some stories, by row."""

    def __init__(
        self,
        index: IndexReader,
        names: Names,
        resolver: "Resolver",
        glossary: "Glossary",
        texts: Callable[[list[int]], Iterable[tuple[int, str]]],
    ) -> None:
        self._index = index
        self._names = names
        self._resolver = resolver
        self._glossary = glossary
        self._texts = texts

    def knows(self, name: str) -> bool:
        return self.is_listed(name) or len(self._names.equal_to([form_of(name)])) > 0

    def is_listed(self, name: str) -> bool:
        """Whether a knowledge base or an alias has the name."""
        return self._resolver.lookup(name) is not None

    def find(self, name: str) -> Weights:
        if not self.is_listed(name) and self.is_listed(name.upper()):
            name = name.upper()
        weights, typed = self._written(name, _case(name)), form_of(name)
        if not typed:
            return weights
        forms, meaning = self._forms(name)
        spellings = self._spellings(forms)
        ours = {code: one for code, one in spellings.items() if one.meaning == meaning}
        example = self._resolver.lookup(name) or next(iter(ours.values()), None)
        is_person = example.kind == Kind.PERSON if example else self._glossary.is_person(name)

        self._recognised(weights, [*ours, *self._names.containing(typed)])
        # The forms that are found wherever written, which makes it needless to seek longer ones.
        covered = [typed] * (_case(name) != CAPITALS)
        for form, text in sorted(forms.items(), key=lambda item: len(item[0])):
            # One character stands for a country, and is part of any number of words.
            if len(form) > 1 and not any(form == one or _holds(form, one) for one in covered):
                # Knowledge bases give their forms in lower case.
                case = _case(text) or _case(form.title())
                found = self._written(text, case, among=weights == 0)
                self._recognised(found, _labelled(form, spellings))
                may_be_surname = is_person and " " not in form and found.any()
                rivals = self._bearers(form) if may_be_surname else spellings
                if not self._exclude(found, _others(form, forms, rivals, bool(may_be_surname))):
                    covered += [form] * (case != CAPITALS)
                np.maximum(weights, found, out=weights)
        texts = [*forms.values(), *(one.text for one in ours.values())]
        surnames = self._surnames(texts, forms) if is_person else []
        for surname in surnames:
            found = self._by_surname(surname, forms | {one: one for one in surnames}, weights)
            np.maximum(weights, found, out=weights)
        return weights

    def _forms(self, name: str) -> tuple[Forms, str]:
        """All forms of a name, and that of its label."""
        forms = {form_of(text): text for text in self._resolver.forms(name)}
        if known := self._resolver.lookup(name):
            meaning = form_of(known.label)
            forms.setdefault(meaning, known.label)
        else:
            spellings = self._spellings(forms).values()
            meaning = _usual_meaning(form_of(name), spellings)
            labels = (one.label for one in spellings if one.meaning == meaning)
            forms.setdefault(meaning, next(labels, name))
        # A story's "Ho" may carry the label "Stanley Ho", and be somebody else in the next.
        learned: Forms = {}
        for one in self._spellings(forms).values():
            is_new = not any(form == one.form or _holds(form, one.form) for form in forms)
            if one.meaning == meaning and is_new and len(learned) < _MOST_FORMS:
                learned.setdefault(one.form, one.text)
        uses = self._spellings(learned).values()
        forms |= {form: learned[form] for form in learned if _usual_meaning(form, uses) == meaning}
        if len({form.isascii() for form in forms}) == 1:
            forms |= {form_of(text): text for text in self._glossary.name_translations(name)}
        return forms, meaning

    def _surnames(self, texts: list[str], forms: Forms) -> list[str]:
        """Those that are not among the forms, in both languages."""
        parts = [_BETWEEN_NAMES.split(text.strip()) for text in texts]
        surnames = [form_of(names[-1]) for names in parts if len(names) > 1]
        surnames = [one for one in dict.fromkeys(surnames) if len(one) > 1 and one not in forms]
        for english in [one for one in surnames if one.isascii()]:
            surnames += filter(self._glossary.is_person, self._glossary.name_translations(english))
        return [one for one in dict.fromkeys(surnames) if one not in forms][:_MOST_FORMS]

    def _by_surname(self, surname: str, forms: Forms, in_full: Weights) -> Weights:
        """A surname that no knowledge base gives to anybody stands for its main bearer."""
        bearers = self._bearers(surname)
        others = _others(surname, forms, bearers, may_be_surname=True)
        outnumbered = _story_count(others) > max(int(np.count_nonzero(in_full)), 1)
        if outnumbered or self.is_listed(surname.title()):
            return np.zeros_like(in_full)
        tokens, case = tokenize([surname])[0], _case(surname.title())
        if case and self._index.share_capitalised(tokens.keys.item(0), case) < _PROPER:
            found = np.zeros_like(in_full)
        else:
            found = self._index.phrase(tokens, case, among=in_full == 0)
        self._recognised(found, _labelled(surname, bearers))
        self._exclude(found, others)
        if case:
            doubtful = np.flatnonzero((found > 0) & (in_full == 0))[-_MOST_READ:]
            found[list(self._with_namesakes(doubtful.tolist(), surname, forms))] = 0
        return found

    def _with_namesakes(self, stories: list[int], surname: str, forms: Forms) -> Iterator[int]:
        """Those that name another bearer in full, whom no story has among its main names."""
        written = re.compile(re.escape(f" {surname.title()}") + r"\b")
        given_name = re.compile(r"\b[A-Z][a-z]+(?: [A-Z]\.)?$")
        verdicts: dict[str, bool] = {}
        for story, text in self._texts(stories):
            for end in written.finditer(text):
                if start := given_name.search(text, max(end.start() - 30, 0), end.start()):
                    full = start[0] + end[0]
                    if full not in verdicts:
                        is_other = _is_namesake(form_of(full), surname, forms)
                        verdicts[full] = is_other and self._glossary.is_person(full)
                    if verdicts[full]:
                        yield story

    def _exclude(self, found: Weights, others: Spellings) -> bool:
        """Whether any story was taken out."""
        before = np.count_nonzero(found)
        found[self._names.stories(list(others))] = 0
        # A story may name a namesake in passing, and not among its main names.
        texts = dict.fromkeys(one.text for one in others.values() if " " in one.form)
        for text in list(texts)[:_MOST_FORMS]:
            found[self._written(text, 0, among=found > 0) > 0] = 0
        return bool(np.count_nonzero(found) < before)

    def _spellings(self, forms: Iterable[str]) -> Spellings:
        return self._names.describe(self._names.equal_to(forms))

    def _bearers(self, surname: str) -> Spellings:
        return self._names.describe(self._names.containing(surname))

    def _written(self, text: str, case: int, among: NDArray[np.bool_] | None = None) -> Weights:
        return self._index.phrase(tokenize([text])[0], case, among)

    def _recognised(self, weights: Weights, spellings: list[int]) -> None:
        stories = self._names.stories(spellings)
        weights[stories] = np.maximum(weights[stories], _RECOGNISED)


def _labelled(form: str, spellings: Spellings) -> list[int]:
    """Those that mean just this form, as a transliteration may be labelled with a bare surname."""
    return [code for code, one in spellings.items() if one.meaning == form]


def _others(form: str, forms: Forms, spellings: Spellings, may_be_surname: bool) -> Spellings:
    """The spellings which show that a story means somebody else by this form."""

    def is_other(one: Spelling) -> bool:
        if one.meaning in forms or one.meaning == form:
            return False
        if one.form == form:
            return True
        # Two transliterations of one given name differ, so in Chinese only a label tells.
        can_tell = one.kind == Kind.PERSON and (form.isascii() or bool(one.label))
        return may_be_surname and can_tell and _is_namesake(one.form, form, forms)

    return {code: one for code, one in spellings.items() if is_other(one)}


def _is_namesake(other: str, surname: str, forms: Forms) -> bool:
    """Whether this is somebody else's full name, and not ours with a title or a middle name."""
    if not (_holds(other, surname) and other.endswith(surname)):
        return False
    # By their first letters, since "Michael" may be "Mike".
    given = tuple(form[:2] for form in forms if _holds(form, surname))
    return not any(word.startswith(given) for word in other.removesuffix(surname).split())


def _usual_meaning(form: str, spellings: Iterable[Spelling]) -> str:
    """The form of the label that the stream gives a text most often; else the form itself."""
    counts: dict[str, int] = {}
    for one in spellings:
        if one.form == form and one.label:
            counts[one.meaning] = counts.get(one.meaning, 0) + one.story_count
    return max(counts, key=counts.__getitem__, default=form)


def _story_count(spellings: Spellings) -> int:
    return sum(one.story_count for one in spellings.values())


def _case(name: str) -> int:
    """The flags that tell "WHO" from "who", and "Turkey" from "turkey"."""
    letters = name.replace(".", "")
    if not (letters.isascii() and letters.isalpha() and letters[0].isupper()):
        return 0
    return CAPITALS if letters.isupper() and len(letters) <= _LONGEST_ACRONYM else CAPITALISED


def _holds(form: str, part: str) -> bool:
    return form != part and (f" {part} " in f" {form} " if part.isascii() else part in form)
