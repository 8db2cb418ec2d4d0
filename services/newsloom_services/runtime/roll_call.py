"""Which processes a collection has, from their own reports on the bus."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from nats.aio.msg import Msg

from newsloom.v1 import gateway_pb2
from newsloom_services.bus.connection import OUTAGES, Bus
from newsloom_services.runtime.process import LEAVING
from newsloom_services.settings import SERVICES

Report = gateway_pb2.Process

_ANSWER_SECONDS = 2.0
# A process that died without a last report is listed as not ready for this long.
_FORGET_SECONDS = 20.0
# The services whose answers depend on how far they have read.
_READERS = ("gateway", "linking")


class RollCall:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        # By service, machine and address: the last report, and when it came.
        self._reports: dict[tuple[str, str, str], tuple[Report, float]] = {}
        self._reported = asyncio.Event()
        # The furthest position that a caller has been told linking knows.
        self.promised = 0

    async def open(self) -> None:
        bus = self._bus
        await bus.persist(lambda: bus.client.subscribe(bus.topology.reports, cb=self._on_report))
        await self._ask()

    async def _on_report(self, message: Msg) -> None:
        report = Report.FromString(message.data)
        key = (report.service, report.machine, report.grpc)
        if LEAVING in (message.headers or ()):
            self._reports.pop(key, None)
        else:
            self._reports[key] = (report, time.monotonic())
        self._reported.set()
        self._reported.clear()

    async def _ask(self) -> None:
        topology = self._bus.topology
        with suppress(*OUTAGES):
            await self._bus.client.publish(topology.roll_call, reply=topology.reports)

    async def _call(self, enough: Callable[[Report], bool]) -> list[tuple[Report, bool]]:
        """Each process and whether it answered. None is waited for whose last report is enough."""
        start = time.monotonic()
        self._reports = {
            key: heard for key, heard in self._reports.items() if start - heard[1] < _FORGET_SECONDS
        }
        await self._ask()
        with suppress(TimeoutError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                while any(at < start and not enough(one) for one, at in self._reports.values()):
                    await self._reported.wait()
        return [(report, at >= start) for report, at in self._reports.values()]

    async def processes(self) -> list[Report]:
        """Every process as it is now, and a blank row for a service that has none."""
        reports = []
        for report, answered in await self._call(lambda _: False):
            report.ready &= answered
            reports.append(report)
        present = {report.service for report in reports}
        reports += [Report(service=service) for service in SERVICES if service not in present]
        return sorted(reports, key=lambda report: (SERVICES.index(report.service), report.grpc))

    async def wait_for_readers(self, position: int) -> None:
        """Until some replica of linking, and every live one of it and the gateway, is there."""

        def there(report: Report) -> bool:
            return report.service not in _READERS or report.as_of >= position

        while True:
            answers = await self._call(there)
            linking = any(one.service == "linking" and there(one) for one, _ in answers)
            if linking and all(there(one) for one, answered in answers if answered):
                self.promised = max(self.promised, position)
                return
            await asyncio.sleep(0.02)
