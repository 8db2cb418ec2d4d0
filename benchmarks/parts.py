"""Runs benchmarks by name, each in a fresh process so that none inherits another's memory."""

import multiprocessing
import os
import platform
import re
import sys
from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

import psutil


def run_parts(program: str, parts: Mapping[str, str]) -> None:
    """Each part is the "module:function" that takes the corpora and a scale, and prints."""
    parser = ArgumentParser(program, description="Print each speed figure beside its target.")
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {' '.join(parts)}")
    parser.add_argument(
        "--scale", type=float, default=1, help="shrink every input: 0.05 is a quick look"
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.parts if name not in parts]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(parts)}")
    if not (arguments.corpora / "bulk").is_dir():
        parser.error(f"there is no folder {arguments.corpora / 'bulk'}")
    if not 0 < arguments.scale <= 1:
        parser.error("--scale must be above 0, and at most 1")

    print(f"# Speed\n\n{hardware()}. Load average at the start: {os.getloadavg()[0]:.1f}.")
    if arguments.scale < 1:
        print(f"Inputs are {arguments.scale:g} of their full size; the targets are for full size.")
    failed = []
    for name in arguments.parts or parts:
        sys.stdout.flush()
        process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(parts[name], arguments.corpora.resolve(), arguments.scale)
        )
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    if failed:
        raise SystemExit(f"These did not finish: {', '.join(failed)}")


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def _run(function: str, corpora: Path, scale: float) -> None:
    resolve_name(function)(corpora, scale)
