import json
from typing import NamedTuple

import pytest

from newsloom_services.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def newsloom(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, which is quicker, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([*map(str, arguments)])
        return Result(status, *capsys.readouterr())

    return call
