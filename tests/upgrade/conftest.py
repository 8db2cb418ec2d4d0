import json
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    content = json.loads((release / "expected.json").read_text("utf-8"))
    return SimpleNamespace(**content)


@pytest.fixture
def unpack(release, tmp_path):
    def unpack(name):
        with tarfile.open(release / f"{name}.tar.xz") as tar:
            tar.extractall(tmp_path, filter="data")
        return tmp_path / name

    return unpack
