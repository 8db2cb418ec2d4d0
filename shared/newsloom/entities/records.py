"""Entities from JSON objects, one an entity."""

from collections.abc import Iterator

from newsloom.analysed import MAX_NAME, Kind
from newsloom.entities.facts import MAX_DESCRIPTION, Fact, Says, naming, one_line
from newsloom.entities.kinds import kind_of
from newsloom.formats.fields import plain_name

# Where a record has several of a field's names, the earliest here comes first.
_FIELDS = {
    "id": ("id", "uri", "wikidata", "qid", "dbpedia"),
    "label": ("label", "name", "title", "labelen", "nameen", "labelzh", "namezh", "labels"),
    "aliases": ("aliases", "alias", "aliaseszh", "names", "surfaceforms", "forms", "redirects"),
    "description": ("description", "abstract"),
    "type": ("type", "kind", "types"),
}


def record_facts(record: object) -> Iterator[Fact]:
    """What one record says. Raises `ValueError`, before it yields anything, if it is faulty."""
    if not isinstance(record, dict):
        raise ValueError('expected an object, such as {"label": "Acme", "aliases": ["艾克米"]}')
    values = {plain_name(key): value for key, value in record.items()}
    ids, labels, aliases, descriptions, types = (
        [text for name in names for text in _texts(name, values.get(name))]
        for names in _FIELDS.values()
    )
    if not (labels := labels or aliases[:1]):
        raise ValueError('the entity has no "label"')
    if max(map(len, labels + aliases)) > MAX_NAME:
        raise ValueError(f"a name is over {MAX_NAME} characters")
    subject = ids[0] if ids else labels[0]
    for label in labels:
        yield from naming(subject, label)
    for alias in aliases:
        yield subject, Says.ALIAS, alias
    if descriptions:
        yield subject, Says.DESCRIPTION, descriptions[0][:MAX_DESCRIPTION]
    if (kind := _kind(types, descriptions)) is not None:
        yield subject, Says.KIND, kind


def _kind(types: list[str], descriptions: list[str]) -> Kind | None:
    kinds = {kind_of(type.rsplit("/", 1)[-1]) for type in types} - {None}
    if not kinds and descriptions:
        # "Welsh actor" shows a person, but "makes software" shows no product.
        kinds = {kind_of(descriptions[0], clauses=1)} - {Kind.CONTENT}
    return next((kind for kind in Kind if kind in kinds), None)


def _texts(field: str, value: object) -> list[str]:
    """A value as a list of strings: it may be one, a list, or a table by language."""
    if isinstance(value, dict):
        value = [value[language] for language in sorted(value) if language[:2] in ("en", "zh")]
    if isinstance(value, list):
        return [text for item in value for text in _texts(field, item)]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool | float):
        raise ValueError(f'"{field}" must be text, not {value}')
    return [text] if value is not None and (text := one_line(str(value))) else []
