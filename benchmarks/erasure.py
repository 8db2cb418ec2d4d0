"""How soon a deleted story leaves the disks, and how much disk a retention period leaves in use."""

import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.report import Figure, print_figures, print_table
from benchmarks.system import System, free_ports
from benchmarks.workload import feed_items_file, scaled
from newsloom.formats.records import parse_json
from newsloom.story import Story
from newsloom_services.launcher.nats_server import find_nats_server

_STORED, _DELETIONS = 100_000, 8
# Stories a second, each in a submission of its own. The first is a million a day.
_RATES = 12, 150
_RETENTION_SECONDS, _PERIODS, _A_PERIOD = 60, 5, 20_000
_A_SUBMISSION = 20
_secrets = count()


def deletion(corpora: Path, scale: float) -> None:
    stored = scaled(_STORED, scale)
    with TemporaryDirectory() as name, System(folder := Path(name)) as system:
        stories = _stories(corpora, 2 * stored)
        system.client.wait(system.client.submit(islice(stories, stored)).position)
        for rate in _RATES:
            start = time.monotonic()
            with _flowing(system, stories, rate) as submitted:
                times = [_delete_one(system, folder) for _ in range(_DELETIONS)]
            reached = submitted() / (time.monotonic() - start)
            words, everything = map(max, zip(*times, strict=True))
            size = max(path.stat().st_size for path in folder.rglob("*.snapshot"))
            figures = [
                Figure("Its words are in no file", words, "s", at_most=10),
                Figure('"erased" is logged, so its terms have gone too', everything, "s"),
                Figure("The snapshot that is replaced", size / 1e6, "MB"),
                Figure("Stories that came meanwhile", reached, "a second"),
            ]
            print_figures(f"The slowest of {_DELETIONS} deletions among {stored:,} items", figures)


def cluster(corpora: Path, scale: float) -> None:
    figures = []
    with TemporaryDirectory() as name, _cluster(folder := Path(name)) as urls:
        with System(folder, "--nats", urls, "--stream-replicas", "3") as system:
            with _flowing(system, _stories(corpora, _STORED // 5), _RATES[0]):
                flowing = _delete_one(system, folder)[0]
            quiet = _delete_one(system, folder)[0]
        figures.append(Figure("While stories come", flowing, "s"))
        figures.append(Figure("When none do", quiet, "s"))
    print_figures("Until a deleted story's words are in no file of three nodes", figures)


def retention(corpora: Path, scale: float) -> None:
    each = scaled(_A_PERIOD, scale)
    options = "--retention", f"{_RETENTION_SECONDS}s"
    with TemporaryDirectory() as name, System(folder := Path(name), *options) as system:
        (server,) = set(system.children()) - {one.pid for one in system.processes.values()}

        def rows() -> Iterator[list[object]]:
            for period in range(1, _PERIODS + 1):
                before = psutil.Process(server).io_counters().write_bytes
                time.sleep(_RETENTION_SECONDS)
                written = psutil.Process(server).io_counters().write_bytes - before
                yield [period, submitted(), *_megabytes(folder), round(written / 1e6)]

        stories = _stories(corpora, each * _PERIODS)
        with _flowing(system, stories, each / _RETENTION_SECONDS, _A_SUBMISSION) as submitted:
            print_table(
                "Megabytes on the disk after each retention period",
                ["Period", "Stories", "Logs", "Archive", "Snapshot", "Databases", "NATS wrote"],
                rows(),
            )


def _megabytes(folder: Path) -> Iterator[str]:
    logs = "*_EVENTS/msgs/*", "*_TOPICS/msgs/*"
    for patterns in (logs, ["*_ARCHIVE/msgs/*"], ["*.snapshot"], ["*.sqlite"]):
        size = 0
        for path in (path for pattern in patterns for path in folder.rglob(pattern)):
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        yield f"{size / 1e6:.1f}"


def _stories(corpora: Path, number: int) -> Iterator[Story]:
    return map(parse_json, feed_items_file(corpora, number).read_bytes().splitlines())


@contextmanager
def _flowing(
    system: System, stories: Iterator[Story], rate: float, at_once: int = 1
) -> Iterator[Callable[[], int]]:
    """Gives how many have been submitted so far, as a busy machine falls short of the rate."""
    ended, submitted = threading.Event(), 0

    def flow() -> None:
        nonlocal submitted
        for due in count(time.monotonic(), at_once / rate):
            if ended.wait(due - time.monotonic()):
                return
            submitted += len(system.client.submit(islice(stories, at_once)).ids)

    thread = threading.Thread(target=flow)
    thread.start()
    try:
        yield lambda: submitted
    finally:
        ended.set()
        thread.join()


def _delete_one(system: System, folder: Path) -> tuple[float, float]:
    """The seconds until its words are in no file, and until it is also logged as erased."""
    number = next(_secrets)
    story = Story(id=f"secret-{number}", title=(word := f"zqx{number}wombat"), text=f"{word} fled.")
    system.client.wait(system.client.submit([story]).position)

    def is_gone() -> bool:
        for path in folder.rglob("*"):
            with suppress(FileNotFoundError, IsADirectoryError):
                if word.encode() in path.read_bytes():
                    return False
        return True

    def is_logged() -> bool:
        entries = map(json.loads, (folder / "logs/linking-1.log").read_text().splitlines())
        return any((one["message"], one.get("story")) == ("erased", story.id) for one in entries)

    system.client.delete(story.id)
    start = time.monotonic()
    return _when(is_gone) - start, _when(is_logged) - start


def _when(condition: Callable[[], bool]) -> float:
    """Of the start of the first look that finds it true. A search of the disk is slow."""
    while True:
        now = time.monotonic()
        if condition():
            return now
        time.sleep(0.5)


@contextmanager
def _cluster(folder: Path) -> Iterator[str]:
    ports = range(first := free_ports(), first + 3)
    routes = ",".join(f"nats://127.0.0.1:{port + 10}" for port in ports)
    with ExitStack() as stack:
        for port in ports:
            command = [find_nats_server(), "-js", "-sd", str(folder / str(port)), "-n", f"n{port}"]
            command += ["-a", "127.0.0.1", "-p", str(port), "--cluster_name", "news"]
            command += ["--cluster", f"nats://127.0.0.1:{port + 10}", "--routes", routes]
            node = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(node.terminate)
        # They must have their ports before the system looks for its own.
        time.sleep(2)
        yield ",".join(f"nats://127.0.0.1:{port}" for port in ports)
