"""A knowledge base on disk: an SQLite file, so that one of any size opens at once."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from newsloom.analysed import Kind
from newsloom.entities.facts import Fact, Says
from newsloom.entities.forms import form_key
from newsloom.errors import InvalidConfigError, NewsloomError

BUILTIN = Path(__file__).with_name("builtin.kb")
_APPLICATION = int.from_bytes(b"NLKB")
_FORMAT = 1
# Bounds the cost of a name such as "Springfield".
_MAX_CANDIDATES = 32
# Enough for the shipped file's pages, which are otherwise read again and again.
_CACHE_KILOBYTES = 16_000
# The standing of a city of a million people.
WELL_KNOWN = 20
_KINDS = tuple(Kind)


class Candidate(NamedTuple):
    """An entity that a form may stand for."""

    id: str
    label: str
    kind: Kind | None
    description: str
    doubtful: bool
    # The places that it lies in or belongs to, the smallest first.
    within: tuple[str, ...] = ()
    standing: int = 0


class KnowledgeBase:
    def __init__(self, path: Path = BUILTIN) -> None:
        self._path = path
        try:
            self._db = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False
            )
            application, version = self._db.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            self._db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        except sqlite3.Error:
            application = version = None
        if application != _APPLICATION:
            raise InvalidConfigError(
                f"{path} is not a knowledge base: make one with `newsloom import-entities`"
            )
        if version != _FORMAT:
            raise InvalidConfigError(f"{path} has format {version}, not {_FORMAT}: import it again")
        # Only the shipped knowledge base says where its entities are.
        self._where = "within, standing" if path == BUILTIN else "'', 0"

    def candidates(self, key: str) -> list[Candidate]:
        """The entities that have a form with this key, the likeliest first."""
        rows = self._query(
            f"SELECT id, label, kind, description, says, {self._where}"
            " FROM forms JOIN entities USING (entity) WHERE key = ? ORDER BY says, entity LIMIT ?",
            (key, _MAX_CANDIDATES),
        )
        return [_candidate(*row) for row in rows]

    def keys_of(self, id: str) -> list[str]:
        """The keys of an entity's forms, but for the doubtful ones."""
        rows = self._query(
            "SELECT key FROM forms WHERE says < ?"
            " AND entity = (SELECT entity FROM entities WHERE id = ?)",
            (Says.DOUBTFUL_ALIAS, id),
        )
        return [key for (key,) in rows]

    def keys(self) -> frozenset[str]:
        (keys,) = self._query("SELECT group_concat(key, char(10)) FROM forms")[0]
        return frozenset(keys.split("\n"))

    def chinese_forms(self, limit: int) -> Iterator[tuple[str, Kind | None]]:
        """Forms that start with a Chinese character and are not doubtful, with their kinds."""
        rows = self._query(
            "SELECT key, kind FROM forms JOIN entities USING (entity)"
            " WHERE key >= ? AND key < ? AND says < ? ORDER BY key LIMIT ?",
            ("\u3400", "\ua000", Says.DOUBTFUL_ALIAS, limit),
        )
        return ((key, _kind(kind)) for key, kind in rows)

    def forms(self) -> Iterator[tuple[str, Kind | None, str, bool]]:
        """The key of each described entity's forms, its kind and label, and if it is doubtful."""
        rows = self._query(
            "SELECT key, kind, label, says FROM forms JOIN entities USING (entity)"
            " WHERE description IS NOT NULL ORDER BY key, says, entity"
        )
        for key, kind, label, says in rows:
            yield key, _kind(kind), label, says == Says.DOUBTFUL_ALIAS

    def _query(self, sql: str, parameters: tuple[object, ...] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise InvalidConfigError(f"{self._path} is damaged: import it again") from error


def _candidate(
    id: str,
    label: str,
    kind: int | None,
    description: str | None,
    says: int,
    within: str | None,
    standing: int | None,
) -> Candidate:
    doubtful, places = says == Says.DOUBTFUL_ALIAS, tuple((within or "").splitlines())
    return Candidate(id, label, _kind(kind), description or "", doubtful, places, standing or 0)


def _kind(value: int | None) -> Kind | None:
    return None if value is None else _KINDS[value]


_FIRST = "SELECT value FROM facts WHERE subject = n.subject AND says"
_BUILD = f"""
    CREATE INDEX staging.by_subject ON facts (subject, says);
    CREATE INDEX staging.by_target ON facts (value) WHERE says = {Says.REDIRECT};
    CREATE TABLE entities (
        entity INTEGER PRIMARY KEY, id TEXT, label TEXT, kind INTEGER, description TEXT,
        within TEXT, standing INTEGER
    );
    CREATE TABLE forms (
        key TEXT, says INTEGER, entity INTEGER, PRIMARY KEY (key, says, entity)
    ) WITHOUT ROWID;

    CREATE TABLE staging.numbers (entity INTEGER PRIMARY KEY, subject TEXT UNIQUE);
    INSERT INTO numbers (subject) SELECT subject FROM facts f GROUP BY subject
        HAVING min(says) <= {Says.LABEL} AND max(says) < {Says.REDIRECT}
        ORDER BY standing(sum(says = {Says.ALIAS}) + (
            SELECT count(*) FROM facts WHERE says = {Says.REDIRECT} AND value = f.subject
        )), min(rowid);
    INSERT INTO entities SELECT entity, subject,
        coalesce(({_FIRST} = {Says.LABEL}), ({_FIRST} < {Says.LABEL} ORDER BY says)),
        ({_FIRST} = {Says.KIND}), ({_FIRST} = {Says.DESCRIPTION}),
        ({_FIRST} = {Says.WITHIN}), ({_FIRST} = {Says.STANDING})
        FROM numbers n;

    INSERT INTO forms SELECT form_key(value) AS key, min(says), entity FROM (
        SELECT value, says, entity FROM facts JOIN numbers USING (subject)
        UNION ALL
        SELECT name.value, max(name.says, {Says.ALIAS}), entity FROM facts link
            JOIN numbers ON numbers.subject = link.value
            JOIN facts name ON name.subject = link.subject WHERE link.says = {Says.REDIRECT}
    ) WHERE says <= {Says.DOUBTFUL_ALIAS} GROUP BY key, entity HAVING key != '';
    CREATE INDEX by_id ON entities (id);
    CREATE INDEX by_entity ON forms (entity);

    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_FORMAT};
"""


def write(path: Path, facts: Iterable[Fact], *, ranked: bool = False) -> tuple[int, int]:
    """Build a knowledge base from facts in any order, and count its entities and forms.

    The facts are sorted on disk, so memory does not grow with them. Of several labels,
    descriptions or kinds, the first counts. A failure leaves `path` as it was.

    The entity with the most names is taken for the best known, unless the facts come `ranked`.
    """
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            with closing(sqlite3.connect(draft)) as db:
                db.create_function("form_key", 1, form_key, deterministic=True)
                db.create_function("standing", 1, lambda names: 0 if ranked else -names)
                db.execute("ATTACH ? AS staging", (str(Path(folder, "staging")),))
                db.execute("PRAGMA journal_mode = OFF")
                db.execute("PRAGMA staging.synchronous = OFF")
                db.execute("CREATE TABLE staging.facts (subject TEXT, says INTEGER, value)")
                db.executemany("INSERT INTO facts VALUES (?, ?, ?)", facts)
                db.executescript(_BUILD)
                entities, forms = db.execute(
                    "SELECT (SELECT count(*) FROM entities), (SELECT count(*) FROM forms)"
                ).fetchone()
            if not entities:
                raise NewsloomError("no entities found: each needs a label")
            draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise NewsloomError(f"cannot write {path}: {error}") from error
    return entities, forms


def known_names() -> dict[str, tuple[Kind, str]]:
    """The kind and label of the dictionary's and the lists' sure forms, by their `form_key`."""
    names: dict[str, tuple[Kind, str]] = {}
    for key, kind, label, doubtful in KnowledgeBase().forms():
        if kind is not None and not doubtful:
            names.setdefault(key, (kind, label))
    return names
