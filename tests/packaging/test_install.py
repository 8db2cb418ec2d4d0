"""Newsloom works as users install it: in a new environment, away from the checkout."""

import os
import shutil
import sys

import pytest

from newsloom import sample
from tests.support.exports import read_files
from tests.support.tools import ROOT, run

OFFLINE = """
import sys

def refuse_the_network(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments

sys.addaudithook(refuse_the_network)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Both installs share it, so that the dependencies are fetched once."""
    folder = tmp_path_factory.mktemp("home")
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    (folder / "sitecustomize.py").write_text(OFFLINE)
    run("newsloom", "run", sample.STORIES, "--out", folder / "expected")
    return folder


def pip(*arguments):
    run(sys.executable, "-m", "pip", "--quiet", *arguments, timeout=1800)


def lend_machine_code(package):
    """The checkout's, which numba takes for any source that is the same, and so saves a minute."""
    for path in (ROOT / "shared/newsloom").rglob("*.nb[ic]"):
        copy = package / path.relative_to(ROOT / "shared/newsloom")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def install_and_run(home, requirement):
    target = ("--python", home / "venv/bin/python")
    pip(*target, "uninstall", "--yes", "newsloom")
    pip(*target, "install", "--no-compile", requirement)
    (stories,) = home.glob("venv/lib/*/site-packages/newsloom/sample/stories.jsonl")
    lend_machine_code(stories.parents[1])
    options = {"cwd": home, "env": os.environ | {"PYTHONPATH": str(home)}}
    run(home / "venv/bin/newsloom", "run", stories, "--out", "out", **options)
    assert (home / "out/report.html").exists()
    return options


def test_a_wheel(home):
    pip("wheel", "--no-deps", "--wheel-dir", home, ROOT)
    options = install_and_run(home, *home.glob("newsloom-*.whl"))
    assert read_files(home / "out") == read_files(home / "expected")
    # Nothing may rely on a package that only development installs.
    every_module = (
        "import pkgutil, importlib, newsloom, newsloom_services\n"
        "for package in newsloom, newsloom_services:\n"
        "    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):\n"
        "        module.name.endswith('__main__') or importlib.import_module(module.name)"
    )
    run(home / "venv/bin/python", "-c", every_module, **options)


def test_a_git_url(home):
    install_and_run(home, f"git+{ROOT.as_uri()}")
    assert len(read_files(home / "out")["assignments.jsonl"]) == 58
