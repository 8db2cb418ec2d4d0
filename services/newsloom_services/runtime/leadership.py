"""The one loop of the stateful stages: the leader decides and appends, and the others follow."""

import logging
from typing import Any, Protocol

from newsloom_services.bus.log_reader import Log
from newsloom_services.runtime.lease import Lease
from newsloom_services.runtime.process import Process, first_of
from newsloom_services.runtime.replica import Replica

log = logging.getLogger(__name__)


class StatefulStage(Protocol):
    """What that loop needs of a stage. Its place in the log is `process.progress.sequence`."""

    async def load(self) -> None:
        """Start again from the snapshot."""

    async def follow(self, sequence: int) -> int | None:
        """Apply a logged message, and return the position that it reaches. None asks for `load`."""

    async def lead(self) -> None:
        """Get ready to decide, after following."""

    async def has_input(self) -> bool:
        """Whether there is something to decide on, after waiting a little for it."""

    async def decide(self, *, suspect: bool) -> tuple[bytes, int]:
        """Decide on some input and apply that: the message to log, and the position reached."""

    def committed(self) -> None:
        """That message is in the log."""


async def lead_or_follow(
    process: Process, replica: Replica[Any], output: Log, stage: StatefulStage
) -> None:
    lease = Lease(process)
    progress = process.progress

    async def follow() -> None:
        async with replica.lock:
            sequence = progress.sequence + 1
            if (position := await stage.follow(sequence)) is None:
                await stage.load()
            else:
                progress.advance(sequence, position)

    async def catch_up() -> None:
        await output.refresh()
        while progress.sequence < output.head and not process.stopping.is_set():
            await follow()

    async def write(suspect: bool) -> bool:
        async with replica.lock:
            payload, position = await stage.decide(suspect=suspect)
            if won := await output.append(progress.sequence + 1, payload):
                progress.advance(progress.sequence + 1, position)
                stage.committed()
            else:
                log.warning("another replica wrote first; reloading")
                await stage.load()
            process.metrics.in_flight.set(0)
            return won

    async def work() -> None:
        # The term of the lease for which the stage is ready to decide.
        term, suspect = 0, False
        while not process.stopping.is_set():
            if output.head > progress.sequence:
                await follow()
                term = 0
            elif not process.leader:
                await output.wait(progress.sequence + 1, 0.5)
            elif term != lease.term:
                term, suspect = lease.term, lease.taken_over
                await catch_up()
                await stage.lead()
            elif await stage.has_input() and output.head <= progress.sequence:
                if not await write(suspect):
                    term = 0
                suspect = False

    await stage.load()
    await catch_up()
    await lease.contend()
    process.started.set()
    await first_of(work(), lease.run())
    await lease.release()
