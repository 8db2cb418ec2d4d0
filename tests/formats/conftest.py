import pytest

from newsloom.formats.options import ReadOptions
from newsloom.formats.reading import read_stories


@pytest.fixture
def read(tmp_path):
    """Saves a file, and gives its stories and its refusals."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        refusals = []
        stories = list(read_stories(path, ReadOptions(**options), refusals.append))
        return stories, [str(error).removeprefix(f"{tmp_path}/") for error in refusals]

    return read
