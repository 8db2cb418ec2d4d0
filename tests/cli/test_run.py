import json
import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from newsloom import sample
from newsloom.evaluation import bcubed
from tests.support.exports import read_files
from tests.support.tools import run, tool


def by_id(path):
    return {row["id"]: row for row in map(json.loads, Path(path).read_bytes().splitlines())}


def test_the_sample_gets_its_topics(newsloom):
    status, out, err = newsloom("run", sample.STORIES, "--out", "out", "--csv")
    assert (status, err) == (0, "")
    assert out.startswith("58 stories in")
    assert "Typhoon Marisol" in out
    assert {"report.html", "topics.csv"} <= {path.name for path in Path("out").iterdir()}
    meant, found = by_id(sample.LABELS), by_id("out/assignments.jsonl")
    topics = [{id: row["topic"] for id, row in rows.items()} for rows in (meant, found)]
    assert bcubed(*topics).f1 > 0.85


def test_refused_stories_are_named_and_the_rest_go_through(newsloom):
    stories = [
        {"id": "french", "text": "Le port est fermé à cause de la grève des dockers.", "desk": [1]},
        {"id": "empty\u202e", "text": " "},
        {"id": "large", "text": "word " * 60_000},
        {"id": "good", "title": "Storm \x1b[2J closes the port"},
        {"id": "good", "title": "Storm \x1b[2J closes the port"},
    ]
    Path("in.jsonl").write_text("\n".join([*map(json.dumps, stories), "{"]))
    status, out, err = newsloom("run", "in.jsonl", "--out", "out")
    assert status == 1
    assert [line.split(": ")[1:4] for line in err.splitlines()][:2] == [
        ["in.jsonl, line 2", "story 'empty\\u202e'", "empty"],
        ["in.jsonl, line 3", "story 'large'", "too large"],
    ]
    assert "line 6: malformed JSON" in err
    assert "\x1b" not in out
    assert "Repeats ignored: 1" in out
    found = by_id("out/assignments.jsonl")
    assert list(found) == ["french", "good"]
    assert (found["french"]["lang"], found["french"]["metadata"]) == ("other", {"desk": [1]})


def test_an_unreadable_input_leaves_earlier_results_alone(newsloom):
    newsloom("run", sample.STORIES, "--out", "out")
    Path("wrong.csv").write_text("x,y\n1,2\n")
    assert newsloom("run", "wrong.csv", "--out", "out").status == 1
    assert len(by_id("out/assignments.jsonl")) == 58


def test_options_settle_what_a_file_does_not_say(newsloom):
    Path("in.dat").write_text("id;Copy;date\n1;港口關閉;03/04/2020 08:00\n", "big5")
    options = "--encoding big5 --field title=copy --date-order dmy --timezone +08:00 --format csv"
    assert newsloom("run", "in.dat", "--out", "out", *options.split()).status == 0
    story = by_id("out/assignments.jsonl")["1"]
    assert (story["title"], story["published"]) == ("港口關閉", "2020-04-03T00:00:00Z")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl", "--out", "out"], "missing.jsonl: no such file or folder"),
        ([sample.STORIES, "--out", "file"], "cannot write to file: it is not a folder"),
        ([sample.STORIES, "--out", "file/out"], "cannot write to file/out: Not a directory"),
        ([sample.STORIES, "--out", "out", "--state", "file"], "file: File exists"),
        ([sample.STORIES, "--out", "out", "--preset", "x"], "no preset 'x'"),
        ([".", "--out", "out"], "the folder has no"),
    ],
)
def test_a_mistake_gets_a_message(newsloom, arguments, message):
    Path("file").touch()
    status, out, err = newsloom("run", *arguments)
    assert (status, out) == (1, "")
    assert message in err


def test_a_pipe_gives_what_the_file_gives_in_any_locale(newsloom):
    newsloom("run", sample.STORIES, "--out", "file")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    stories = sample.STORIES.read_text("utf-8")
    assert "渡" in run("newsloom", "run", "-", "--out", "pipe", input=stories, env=plain).stdout
    assert read_files(Path("pipe")) == read_files(Path("file"))


def test_progress_shows_on_a_terminal_and_a_closed_pipe_is_quiet(tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [tool("newsloom"), "run", sample.STORIES, "--out", tmp_path]
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        process.stdout.close()
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 141
    assert b"stories/s" in shown
    assert b"Error" not in shown
    assert (tmp_path / "topics.jsonl").exists()


@pytest.mark.parametrize("arguments", ["--help", "run --help", "link --help", "feed --help"])
def test_help_loads_nothing_heavy(arguments):
    command = ["-X", "importtime", "-m", "newsloom_services", *arguments.split()]
    loaded = {line.split()[-1] for line in run(sys.executable, *command).stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "grpc", "lxml", "openpyxl", "feedparser", "charset_normalizer"}
