"""The central check: the services and the one-process pipeline give the same files."""

from tests.support.tools import run

FILES = ("assignments.jsonl", "events.jsonl", "topics.jsonl")


def read_files(folder):
    return {name: (folder / name).read_text("utf-8").splitlines() for name in FILES}


def exported(stack, *options):
    folder = stack.data.parent / "exported"
    stack.cli("export", "--out", folder, *options)
    return read_files(folder)


def ran(stories_file, *options):
    folder = stories_file.with_suffix(".out")
    run("newsloom", "run", stories_file, "--out", folder, *options)
    return read_files(folder)
