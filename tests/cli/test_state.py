import os
import sys
from pathlib import Path

import pytest

from newsloom_services.saved_run import SavedRun
from tests.support.exports import read_files
from tests.support.news import stream, write_stories
from tests.support.tools import run

STORIES = stream(150)
NEXT = ("run", "2.jsonl", "--out", "out", "--state", "state")


@pytest.fixture(autouse=True)
def first_run(newsloom):
    write_stories(Path("1.jsonl"), STORIES[:70])
    write_stories(Path("2.jsonl"), STORIES[60:])
    assert newsloom("run", "1.jsonl", "--out", "out", "--state", "state").status == 0


def assert_continues(newsloom):
    assert newsloom(*NEXT).status == 0
    newsloom("run", write_stories(Path("all.jsonl"), STORIES), "--out", "whole")
    assert read_files(Path("out")) == read_files(Path("whole"))


def test_two_runs_give_what_one_gives(newsloom):
    assert_continues(newsloom)
    assert_continues(newsloom)
    assert len(list(Path("state").glob("trackers-*"))) == 1


@pytest.mark.parametrize("syncs", [0, 3, 4])
def test_a_crash_while_saving_loses_nothing(newsloom, monkeypatch, syncs):
    allowed = iter(range(syncs))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert newsloom(*NEXT).status == 130
    assert_continues(newsloom)


@pytest.mark.parametrize("name", ["trackers-1.npz", "catalog-1.sqlite", "state.json"])
def test_damage_is_reported(newsloom, name):
    path = Path("state", name)
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    status, _, err = newsloom(*NEXT)
    assert status == 1
    assert "is damaged" in err


def test_a_newer_format_is_refused(newsloom):
    Path("state/state.json").write_text('{"format": 99}')
    assert "upgrade Newsloom" in newsloom(*NEXT).err


def test_another_configuration_must_be_asked_for(newsloom):
    Path("other.toml").write_text("[text]\nmax_characters = 999\n")
    assert "--reconfigure" in newsloom(*NEXT, "--config", "other.toml").err
    assert newsloom(*NEXT, "--config", "other.toml", "--reconfigure").out.startswith("150 stories")


def test_two_runs_cannot_share_a_state():
    with SavedRun.open(Path("state")):
        result = run(sys.executable, "-m", "newsloom_services", *NEXT, status=1)
    assert "another run is using" in result.stderr


def test_a_later_file_that_numbers_its_rows_again_replaces_nothing(newsloom):
    Path("a.csv").write_text("id,title,text\n1,Ferry sinks,Many died.\n2,,Rates rise again.\n")
    Path("b.csv").write_text("id,title,text\n1,Dock strike,Cranes stop.\n2,,A storm nears.\n")
    for name in "abab":
        assert newsloom("run", f"{name}.csv", "--state", "new", "--out", "out").status == 0
    assert len(Path("out/assignments.jsonl").read_text().splitlines()) == 4
