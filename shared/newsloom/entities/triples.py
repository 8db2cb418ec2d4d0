"""Entities from N-Triples, as in DBpedia's files of labels, redirects, abstracts and types."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from newsloom.analysed import MAX_NAME, Kind
from newsloom.entities.facts import MAX_DESCRIPTION, Fact, Says, naming, one_line
from newsloom.entities.kinds import kind_of

_NODE = r"(?:<([^>]*)>|_:\S+)"
_LITERAL = r'"((?:[^"\\]++|\\.)*+)"(?:@([A-Za-z]+)[\w-]*|\^\^<[^>]*>)?'
# A fourth term, the graph of an N-Quad, is ignored.
_TRIPLE = re.compile(
    rf"{_NODE}\s*<([^>]*)>\s*(?:{_NODE}|{_LITERAL})\s*(?:<[^>]*>\s*)?\.\s*(?:#.*)?"
)
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})|(.))")
_ESCAPED = dict(zip("tbnrf", "\t\b\n\r\f", strict=True))
# Other ontologies' classes, such as YAGO's "PeopleFromParis", would mislead.
_ONTOLOGIES = ("dbpedia.org/ontology/", "schema.org/", "xmlns.com/foaf/")


def triple_facts(line: str) -> Iterator[Fact]:
    """What one line says, in English or Chinese. Raises `ValueError` if it is no triple."""
    if not (line := line.strip()) or line.startswith("#"):
        return
    if not (triple := _TRIPLE.fullmatch(line)):
        raise ValueError('not an N-Triple, such as <subject> <predicate> "text"@en .')
    subject, predicate, target, text, language = triple.groups("")
    language = language.lower() or "en"
    if not subject or language not in ("en", "zh"):
        return
    subject, target, text = _unescaped(subject), _unescaped(target), one_line(_unescaped(text))
    match _local_name(predicate):
        case "label" | "prefLabel" if 0 < len(text) <= MAX_NAME:
            yield from naming(subject, text)
            if language == "en":
                yield subject, Says.LABEL, text
        case "altLabel" | "alias" | "name" if 0 < len(text) <= MAX_NAME:
            yield subject, Says.ALIAS, text
        case "abstract" | "comment" | "description" if text and language == "en":
            yield subject, Says.DESCRIPTION, text[:MAX_DESCRIPTION]
        case "wikiPageRedirects" | "redirect" if target:
            yield subject, Says.REDIRECT, target
            yield from naming(subject, unquote(subject.split("/resource/")[-1]).replace("_", " "))
        case "wikiPageDisambiguates":
            yield subject, Says.REDIRECT, ""
        case "type" if (kind := _kind_of_class(target)) is not None:
            yield subject, Says.KIND, kind


@lru_cache(maxsize=1024)
def _local_name(iri: str) -> str:
    return re.split("[/#]", iri)[-1]


@lru_cache(maxsize=4096)
def _kind_of_class(iri: str) -> Kind | None:
    return kind_of(_local_name(iri)) if any(name in iri for name in _ONTOLOGIES) else None


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(
        lambda m: _ESCAPED.get(m[3], m[3]) if m[3] else chr(min(int(m[1] or m[2], 16), 0x110000)),
        text,
    )
    # Java's writers escape a rare character as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
