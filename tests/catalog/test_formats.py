import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import astuple

from newsloom.catalog.card import decode_card
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.database import OlderCatalogError
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog


@pytest.fixture
def format_1(tmp_path):
    """The catalog of a `run --state` folder that 0.1.0 saved."""
    with tarfile.open(Path(__file__).parents[1] / "upgrade/0.1.0/state.tar.xz") as archive:
        (member,) = [one for one in archive if one.name.endswith(".sqlite")]
        (tmp_path / "old.sqlite").write_bytes(archive.extractfile(member).read())
    return tmp_path / "old.sqlite"


def layout(connection):
    objects = connection.execute("SELECT name FROM sqlite_master").fetchall()
    return {
        name: connection.execute(f"PRAGMA table_info({name})").fetchall() for (name,) in objects
    }


def test_a_saved_catalog_of_format_1_is_migrated_whole(format_1, tmp_path):
    before = format_1.read_bytes()
    Catalog.load(format_1).save(tmp_path / "new.sqlite")
    migrated = Catalog.load(tmp_path / "new.sqlite").connection
    assert format_1.read_bytes() == before
    assert layout(migrated) == layout(Catalog().connection)
    with closing(sqlite3.connect(format_1)) as old:
        for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            if rows := old.execute(f"SELECT * FROM {table}").fetchall():
                kept = migrated.execute(f"SELECT * FROM {table}")
                assert [row[: len(rows[0])] for row in kept] == rows
    reader = Reader(migrated)
    assert {story.routine for story in reader.assignments(reader.everything())} == {False}


def test_a_server_does_not_take_an_older_format(format_1):
    with pytest.raises(OlderCatalogError):
        ServerCatalog(format_1)


def test_a_card_with_later_fields_still_reads(stored):
    stored.add("Ferry runs aground")
    (packed,) = stored.queries.connection.execute("SELECT card FROM contents").fetchone()
    longer = msgspec.msgpack.encode([*msgspec.msgpack.decode(packed), "later"])
    assert astuple(decode_card(longer)) == astuple(decode_card(packed))
