import pytest

from newsloom.catalog.database import connect
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from tests.support.decided import Script


class Stored(Script):
    """A script that is recorded in an archive, which another connection reads."""

    def __init__(self, path):
        super().__init__()
        self.archive = ServerCatalog(path)
        self._queries = Queries(Reader(connect(path)))

    def record(self):
        sequence = self.archive.progress()[0] + 1
        self.archive.record(self.updates, sequence, sequence)
        self.updates = []

    @property
    def queries(self):
        self.record()
        self._queries.reader.refresh()
        return self._queries


@pytest.fixture
def stored(tmp_path):
    return Stored(tmp_path / "catalog.sqlite")
