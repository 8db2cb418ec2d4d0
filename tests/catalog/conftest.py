import pytest

from newsloom.catalog.database import connect
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from tests.support.decided import Script


class Stored(Script):
    """A script that is recorded in a catalog, which another connection reads."""

    def __init__(self, path):
        super().__init__()
        self.catalog = ServerCatalog(path)
        self._queries = Queries(Reader(connect(path)))

    def record(self):
        sequence = self.catalog.progress()[0] + 1
        self.catalog.record(self.updates, sequence, sequence)
        self.updates = []

    @property
    def queries(self):
        self.record()
        with self._queries.snapshot():
            return self._queries


@pytest.fixture
def stored(tmp_path):
    return Stored(tmp_path / "catalog.sqlite")


@pytest.fixture
def news(stored):
    stored.add("Earthquakes shake Japan", text="The quake killed nine people.", source="Wire")
    stored.add("日本发生强烈地震 九人死亡", source="示例通讯社")
    stored.add("日本再次發生地震", 2)
    stored.add("The central bank cuts rates", 3, 2, source="Wire")
    stored.add("央行宣布降息", 3, 2)
    stored.add("Doctors praise report", 4, 3, text="The World Health Organization wrote it.")
    stored.add("世卫发布疫苗报告", 4, 3)
    stored.add("Heron nests on a river bank", 5, 4)
    return stored
