"""The programs that tests run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def extend_path():
    """Find what `make` installed also when pytest is run by hand."""
    first = [Path(sys.executable).parent, ROOT / ".tools/bin", ROOT / ".tools/conda/bin"]
    os.environ["PATH"] = os.pathsep.join([*map(str, first), os.environ["PATH"], "/usr/sbin"])
    if (libraries := ROOT / ".tools/lib").exists():
        paths = filter(None, (os.environ.get("LD_LIBRARY_PATH"), str(libraries)))
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(paths)


def tool(name):
    path = shutil.which(name)
    if not path:
        pytest.fail(f"{name} is missing: `make test` or `make check-deploy` installs it")
    return path


def nats_server():
    """The one under test. `make test-oldest` names another than the current."""
    return tool(os.environ.get("NEWSLOOM_NATS_SERVER", "nats-server"))


def run(program, *arguments, status=0, **options):
    """Run a program to its end, and require an exit status (any, if None) and no traceback."""
    command = [tool(str(program)), *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 600} | options
    result = subprocess.run(command, **options)
    assert status in (None, result.returncode), f"{command}\n{result.stdout}\n{result.stderr}"
    assert "Traceback" not in str(result.stderr), result.stderr
    return result


def self_signed(path):
    """Write a certificate for 127.0.0.1, and its key to the same path with ".key" added."""
    run(
        "openssl",
        *("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={path.stem}"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-out", path, "-keyout", f"{path}.key"),
    )
    return path
