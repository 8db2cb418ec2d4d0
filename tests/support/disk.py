"""Searching the disk for what should have been erased."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from tests.support.decided import analyser
from tests.support.news import SAMPLE


def contents(folder, *pids):
    """Each file under a folder, and each unlinked one of these processes or their children."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    for pid in pids:
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            with suppress(OSError):
                for path in Path(f"/proc/{process.pid}/fd").iterdir():
                    with suppress(OSError):
                        paths += [path] * (path.is_file() and not path.stat().st_nlink)
    for path in paths:
        with suppress(FileNotFoundError):
            yield path.resolve(), path.read_bytes()


def files_with(folder, word, *pids):
    return [path for path, content in contents(folder, *pids) if word.lower() in content.lower()]


class Secret:
    """A story of invented words, which can be found by them or by their hashes."""

    def __init__(self, name):
        self.id = f"secret-{name}"
        self.word = f"zq{name}x".encode()
        words = " ".join(f"{self.word.decode()}{letter}" for letter in "bcdfghkm")
        # Like real news, so that it has neighbours and shapes an event.
        self.story = replace(SAMPLE[0], id=self.id, title=f"{SAMPLE[0].title} {words}")
        vector = analyser()(self.story).vector
        labelled = zip(vector.ids, vector.labels.lower().split("\n"), strict=False)
        self.terms = [term.tobytes() for term, label in labelled if self.word in label.encode()]

    def is_in(self, content):
        # Four bytes can match by chance.
        return self.word in content.lower() or sum(term in content for term in self.terms) > 2

    def files(self, folder, *pids):
        return [path for path, content in contents(folder, *pids) if self.is_in(content)]
