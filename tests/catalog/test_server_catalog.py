import re
from random import Random

import pytest

from newsloom.analysed import Kind, Name
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.errors import NotFoundError


def marks_on_disk(folder):
    content = b"".join(path.read_bytes() for path in folder.iterdir())
    return {int(number) for number in re.findall(rb"mark(\d+)x", content)}


def add_marked(stored, numbers, chance):
    for number in numbers:
        mark = f"mark{number}x "
        text, names = mark * chance.choice([1, 9, 70, 600]), (Name(mark, Kind.PERSON, "", mark),)
        stored.add(mark, text=text, names=names, metadata={"note": mark})
        if number % 50 == 0:
            stored.record()
    stored.record()


def test_deleted_and_replaced_text_leaves_every_file(stored, tmp_path):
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
    with pytest.raises(NotFoundError):
        stored.queries.story(f"s{gone[1]}")


def test_the_room_of_expired_stories_is_used_again(stored, tmp_path):
    chance, sizes = Random(2), []
    for start in range(1, 3001, 500):
        add_marked(stored, range(start, start + 500), chance)
        for number in range(start, start + 500):
            stored.delete(f"s{number - 100}")
        stored.record()
        sizes.append((tmp_path / "catalog.sqlite").stat().st_size)
    assert marks_on_disk(tmp_path) == set(range(2901, 3001))
    assert sizes[-1] - sizes[-2] < (sizes[1] - sizes[0]) / 2


def test_a_message_is_recorded_once_and_survives_a_restart(stored, tmp_path):
    stored.add("Ferry runs aground")
    stored.catalog.record(stored.updates, 1, 7)
    stored.catalog.connection.close()
    stored.catalog = ServerCatalog(tmp_path / "catalog.sqlite")
    assert stored.catalog.progress() == (1, 7)
    stored.catalog.record(stored.updates, 1, 7)
    stored.updates = []
    assert stored.queries.topic(1).story_count == 1
