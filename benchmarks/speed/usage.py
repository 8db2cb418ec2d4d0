"""What a command costs, counting every process that it starts."""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from newsloom import sample

_ROOT = Path(__file__).parents[2]
_SAMPLE_SECONDS = 0.1


class Usage(NamedTuple):
    # Seconds.
    cpu: float
    wall: float
    # The highest sampled sum of the processes' proportional memory, in bytes.
    memory: int


def measure(*command: object, output: Path = Path(os.devnull)) -> Usage:
    words = [str(word) for word in command]
    # CPU seconds by process, as last sampled: the kernel's total leaves out any that is orphaned.
    sampled: dict[int, float] = {}
    memory, cpu, start = 0, _children_cpu(), time.perf_counter()
    with (
        output.open("wb") as file,
        subprocess.Popen(words, cwd=_ROOT, stdout=file, stderr=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as waiter,
    ):
        root = psutil.Process(process.pid)
        ending = waiter.submit(lambda: (process.communicate()[1], time.perf_counter()))
        # Measuring memory walks every page, so a long command is looked at less often.
        while not wait([ending], max(_SAMPLE_SECONDS, (time.perf_counter() - start) / 100)).done:
            memory = max(memory, _sample(root, sampled))
    complaint, end = ending.result()
    if process.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{complaint.decode()}")
    return Usage(max(_children_cpu() - cpu, sum(sampled.values())), end - start, memory)


def newsloom(*arguments: object, output: Path = Path(os.devnull)) -> Usage:
    return measure(Path(sys.executable).with_name("newsloom"), *arguments, output=output)


def run(stories: Path) -> Usage:
    with TemporaryDirectory() as folder:
        return newsloom("run", stories, "--out", folder)


def warm_start() -> Usage:
    """`run` on the sample, once an earlier run has left the compiled code on disk."""
    run(sample.STORIES)
    return run(sample.STORIES)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sample(root: psutil.Process, cpu: dict[int, float]) -> int:
    memory = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            times = process.cpu_times()
            cpu[process.pid] = times.user + times.system
            # Only Linux can count a shared page once.
            memory += process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
    return memory
