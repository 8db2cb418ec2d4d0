import re
from random import Random

import numpy as np
import pytest

from newsloom.analysed import Kind, Name
from newsloom.catalog import index
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.catalog.tokens import tokenize
from newsloom.errors import NotFoundError


def marks_on_disk(folder):
    content = b"".join(path.read_bytes() for path in folder.iterdir())
    return {int(number) for number in re.findall(rb"mark(\d+)x", content)}


def hashed_marks_on_disk(folder, numbers):
    content = b"".join(path.read_bytes() for path in folder.iterdir())
    keys = {tokenize([f"mark{number}x"])[0].keys.item(): number for number in numbers}
    words = np.ndarray(len(content) - 7, np.int64, content, strides=1)
    known = np.sort(list(keys))
    return {keys[key] for key in words[known.take(known.searchsorted(words), mode="clip") == words]}


def add_marked(stored, numbers, chance):
    for number in numbers:
        mark = f"mark{number}x "
        text, names = mark * chance.choice([1, 9, 70, 600]), (Name(mark, Kind.PERSON, "", mark),)
        stored.add(mark, text=text, names=names, metadata={"note": mark})
        if number % 50 == 0:
            stored.record()
    stored.record()


def test_deleted_and_replaced_text_leaves_every_file(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_SEGMENT_TOKENS", 30_000)
    chance, numbers = Random(1), range(1, 1501)
    add_marked(stored, numbers, chance)
    assert stored.queries.story("s7").title == "mark7x "
    gone = chance.sample(numbers, 1100)
    for count, number in enumerate(gone):
        if count % 5:
            stored.delete(f"s{number}")
        else:
            stored.revise(f"s{number}", "Withdrawn")
    stored.record()
    assert marks_on_disk(tmp_path) == set(numbers) - set(gone)
    assert hashed_marks_on_disk(tmp_path, numbers) == set(numbers) - set(gone)
    with pytest.raises(NotFoundError):
        stored.queries.story(f"s{gone[1]}")


def test_expired_text_leaves_every_file_though_its_room_is_used_again(
    stored, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "_SEGMENT_TOKENS", 30_000)
    chance = Random(2)
    for start in range(1, 3001, 500):
        add_marked(stored, range(start, start + 500), chance)
        for number in range(start, start + 500):
            stored.delete(f"s{number - 100}", expired=True)
        stored.record()
    assert marks_on_disk(tmp_path) == set(range(2901, 3001))
    assert hashed_marks_on_disk(tmp_path, range(1, 3001)) == set(range(2901, 3001))


def test_a_message_is_recorded_once_and_survives_a_restart(stored, tmp_path):
    stored.add("Ferry runs aground")
    stored.catalog.record(stored.updates, 1, 7)
    stored.catalog.connection.close()
    stored.catalog = ServerCatalog(tmp_path / "catalog.sqlite")
    assert stored.catalog.progress() == (1, 7)
    stored.catalog.record(stored.updates, 1, 7)
    stored.updates = []
    assert stored.queries.topic(1).story_count == 1
