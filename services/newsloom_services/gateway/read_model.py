"""The gateway's catalog: one thread writes it and one reads it, so the event loop stays free."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

from newsloom.catalog.database import (
    DamagedCatalogError,
    OlderCatalogError,
    connect,
    damage_named,
    transaction,
)
from newsloom.catalog.files import Chunk
from newsloom.catalog.queries import Queries
from newsloom.catalog.reader import Reader
from newsloom.catalog.server_catalog import ServerCatalog
from newsloom.catalog.tokens import tokenize
from newsloom.config import Config
from newsloom_services.bus.follower import Entry

Answer = TypeVar("Answer")
Render = Callable[[Reader], Iterator[Chunk]]

FILE = "catalog.sqlite"
# Such a file is discarded, and rebuilt from the logs.
_UNREADABLE = (DamagedCatalogError, OlderCatalogError)

log = logging.getLogger(__name__)


class ReadModel:
    """Damage that comes to light later ends the process, whose next start rebuilds the file."""

    def __init__(self) -> None:
        self._writer = ThreadPoolExecutor(1, "catalog-writer")
        self._reader = ThreadPoolExecutor(1, "catalog-reader")
        self._reloading: asyncio.Task[None] | None = None
        self._queries: Queries
        self._opened = asyncio.Event()
        self._damaged = asyncio.Event()

    async def open(self, folder: Path, config: Config) -> tuple[int, int]:
        """Open the catalog, and return the sequence and position that it has reached."""
        self._path = folder / FILE
        try:
            await self._run(self._writer, partial(self._open, config))
        except _UNREADABLE:
            self._damaged.clear()
            await self._run(self._writer, partial(self._open, config))
        self._opened.set()
        return self._catalog.progress()

    async def guard(self) -> None:
        await self._damaged.wait()
        raise DamagedCatalogError("the read model was damaged; the next start rebuilds it")

    async def record(self, entry: Entry) -> None:
        record = partial(self._catalog.record, entry.updates, entry.sequence, entry.position)
        while True:
            try:
                return await self._run(self._writer, record)
            except sqlite3.OperationalError as error:
                # Such as a full disk. Nothing is lost: the log keeps the entry.
                log.warning("cannot write the read model", extra={"cause": str(error)})
                await asyncio.sleep(2)

    async def read(self, ask: Callable[[Queries], Answer]) -> Answer:
        """Run queries against one consistent state."""

        def answer() -> tuple[Answer, bool]:
            with self._queries.snapshot():
                return ask(self._queries), self._queries.columns.is_sparse()

        await self._opened.wait()
        found, is_sparse = await self._run(self._reader, answer)
        if is_sparse and (not self._reloading or self._reloading.done()):
            self._reloading = asyncio.create_task(self._reload())
        return found

    async def _reload(self) -> None:
        """Leave the expired stories out of memory. Meanwhile the queries go on as they were."""

        def swap(fresh: Queries) -> None:
            self._queries.connection.close()
            self._queries = fresh

        fresh = await self._run(None, lambda: self._queries.reloaded(connect(self._path)))
        await self._run(self._reader, partial(swap, fresh))

    async def export(self, render: Render) -> AsyncIterator[Chunk]:
        # Through a file, so that a slow client holds no snapshot open: deletions wait for those.
        await self._opened.wait()
        with TemporaryFile(dir=self._path.parent) as spool:
            parts = await self._run(None, partial(self._spool, spool, render))
            spool.seek(0)
            for name, size in parts:
                yield name, spool.read(size)

    async def _run(self, thread: ThreadPoolExecutor | None, job: Callable[[], Answer]) -> Answer:
        try:
            with damage_named(self._path):
                return await asyncio.get_running_loop().run_in_executor(thread, job)
        except _UNREADABLE as error:
            log.warning("discarding the read model", extra={"cause": str(error)})
            for path in self._path.parent.glob(f"{FILE}*"):
                path.unlink()
            self._damaged.set()
            raise

    def _open(self, config: Config) -> None:
        # The first story should not wait for compiled code to load.
        tokenize(["news"])
        with ExitStack() as on_failure:
            self._catalog = ServerCatalog(self._path)
            on_failure.callback(self._catalog.connection.close)
            connection = on_failure.enter_context(closing(connect(self._path)))
            with transaction(connection):
                self._queries = Queries(Reader(connection), config)
            on_failure.pop_all()

    def _spool(self, spool: IO[bytes], render: Render) -> list[tuple[str, int]]:
        with closing(connect(self._path)) as connection, transaction(connection):
            chunks = render(Reader(connection))
            return [(name, spool.write(content)) for name, content in chunks]
