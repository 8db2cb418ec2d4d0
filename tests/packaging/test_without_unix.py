"""The library and the commands that need no server work without what Windows lacks."""

import os
import sys

import pytest

from newsloom import sample
from tests.support.exports import read_files
from tests.support.news import SAMPLE, write_stories
from tests.support.tools import run

WITHOUT_UNIX = """
import errno, fcntl, os, signal, sys, tempfile

def fsync(descriptor, fsync=os.fsync, flags=fcntl.fcntl, get=fcntl.F_GETFL):
    if flags(descriptor, get) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "only a file that is open for writing can be synced")
    fsync(descriptor)

def no_stdin_file(event, arguments):
    if event == "open" and str(arguments[0]) == "/dev/stdin":
        raise FileNotFoundError(arguments[0])

os.fsync = fsync
sys.addaudithook(no_stdin_file)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios"]))
del os.O_DIRECTORY, os.pread, os.preadv, os.pwrite, os.pwritev, os.nice, os.setpgrp
del signal.SIGHUP, signal.SIGKILL, signal.SIGCONT
"""
LIBRARY = """
import sys
assert sys.modules["fcntl"] is None

from newsloom import Pipeline, sample
from newsloom.formats.reading import read_stories

pipeline = Pipeline()
pipeline.extend(read_stories(sample.STORIES))
pipeline.save("saved")
assert Pipeline.load("saved").link("en-08", "en-12").evidence.terms
"""


@pytest.fixture
def options(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_UNIX)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}


def test_the_library(options):
    run(sys.executable, "-c", LIBRARY, **options)


def test_run_with_a_state(options, tmp_path):
    for part in (SAMPLE[:30], SAMPLE[30:]):
        file = write_stories(tmp_path / "part.jsonl", part)
        run("newsloom", "run", file, "--state", "state", "--out", "parts", **options)
    run("newsloom", "run", sample.STORIES, "--out", "whole", **options)
    assert read_files(tmp_path / "parts") == read_files(tmp_path / "whole")


@pytest.mark.parametrize("command", [["up"], ["serve", "topics"]])
def test_the_services_say_what_they_need(command, options):
    script = (
        "import sys; from newsloom_services.cli import main, system\n"
        "sys.platform = 'win32'; sys.exit(main.main())"
    )
    result = run(sys.executable, "-c", script, *command, status=1, **options)
    assert "need Linux or macOS" in result.stderr


def test_pairs_and_labels_from_standard_input(options):
    pairs = '{"a": "en-01", "b": "zh-02"}'
    link = "newsloom", "link", "--stories", sample.STORIES, "--pairs", "-"
    assert '"b": "zh-02"' in run(*link, input=pairs, **options).stdout
    script = (
        "from pathlib import Path; from newsloom.evaluation.files import rereadable\n"
        "with rereadable(Path('-')) as copy: print(copy.read_text())"
    )
    assert run(sys.executable, "-c", script, input=pairs, **options).stdout.strip() == pairs
