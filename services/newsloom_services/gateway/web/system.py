"""The view of the services: throughput, lag and rejections."""

import time
from collections import deque
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from aiohttp import web

from newsloom.v1 import gateway_pb2
from newsloom_services.bus.connection import Bus
from newsloom_services.bus.rejections import read_rejections
from newsloom_services.bus.topology import REJECTED, SUBMITTED
from newsloom_services.gateway.feeds import host_of
from newsloom_services.gateway.lag import LagCounter
from newsloom_services.gateway.web.access import Role
from newsloom_services.gateway.web.site import Site, json_response
from newsloom_services.polling import Health

_POINTS = 60
_REJECTIONS = 10
# A rate is measured between two looks that lie this far apart.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.9, 30


@dataclass
class Service:
    name: str
    ready: bool
    replicas: int
    ready_replicas: int
    handled: int
    rejected: int
    pending: int
    # Stories a second, the latest last.
    rates: list[float]
    # The stories that wait for it on the bus. `pending` is its own count of messages.
    lag: int | None = None
    lag_is_whole: bool = True


class Meter:
    """Turns the processes' counts into rates, for as long as someone is looking."""

    def __init__(self) -> None:
        self._time = float("-inf")
        self._counts: dict[tuple[str, int], int] = {}
        self._rates: dict[str, deque[float]] = {}

    def services(self, processes: list[gateway_pb2.Process], now: float) -> list[Service]:
        elapsed = now - self._time
        if elapsed > _LONGEST_SECONDS:
            self._rates.clear()
        services = []
        for name, group in groupby(processes, lambda process: process.service):
            replicas = [process for process in group if process.pid]
            rates = self._rates.setdefault(name, deque(maxlen=_POINTS))
            # Every replica of linking reads the whole log; those of other services share the work.
            total = _most if name == "linking" else sum
            if _SHORTEST_SECONDS <= elapsed <= _LONGEST_SECONDS:
                rates.append(round(total(list(map(self._progress, replicas))) / elapsed, 1))
            ready = sum(process.ready for process in replicas)
            services.append(
                Service(
                    name,
                    0 < ready == len(replicas),
                    len(replicas),
                    ready,
                    total([process.handled for process in replicas]),
                    sum(process.rejected for process in replicas),
                    _most([process.pending for process in replicas]),
                    list(rates),
                )
            )
        if elapsed >= _SHORTEST_SECONDS:
            self._time = now
            self._counts = {(one.grpc, one.pid): one.handled for one in processes if one.ready}
        return services

    def _progress(self, process: gateway_pb2.Process) -> int:
        """What a process did before it was first seen may have taken any length of time."""
        before = self._counts.get((process.grpc, process.pid), process.handled)
        return max(process.handled - before, 0)


class SystemView:
    def __init__(self, bus: Bus) -> None:
        self._meter = Meter()
        self._lags = LagCounter(bus)

    async def page(self, site: Site, request: web.Request) -> web.Response:
        return site.page(request, "system.html", **await self._figures(site, request))

    async def data(self, site: Site, request: web.Request) -> web.Response:
        return json_response(await self._figures(site, request))

    async def _figures(self, site: Site, request: web.Request) -> dict[str, Any]:
        process = site.process
        status = await site.submissions.Status(gateway_pb2.StatusRequest())
        services = self._meter.services(list(status.processes), time.monotonic())
        linking = [one.as_of for one in status.processes if one.service == "linking" and one.pid]
        readers = {"linking": max(linking)} if linking else {}
        lags = await self._lags.count(readers | {"gateway": process.progress.position})
        for service in services:
            service.lag, service.lag_is_whole = lags.get(service.name, (None, True))
        submitted, rejected = await process.bus.state(SUBMITTED), await process.bus.state(REJECTED)
        first = max(rejected.last_seq - _REJECTIONS + 1, 1)
        rejections = [
            {
                "time": when,
                "id": one.id,
                "stage": one.stage,
                "cause": one.cause,
                "message": one.message,
            }
            async for _, when, one in read_rejections(process.bus, first)
        ]
        rejections += [
            {"time": when, "id": story, "stage": "gateway", "cause": "invalid", "message": cause}
            for when, story, cause in site.submissions.refusals
        ]
        rejections.sort(key=lambda one: str(one["time"]))
        story_count = None
        if process.started.is_set():
            story_count = await site.read(lambda queries: len(queries.reader.everything()))
        return {
            "collection": status.collection,
            "services": services,
            "feeds": feeds_for(request["role"], site.feeds),
            "story_count": story_count,
            "waiting": max(submitted.last_seq - process.progress.position, 0),
            "rejection_count": rejected.messages,
            "rejections": rejections[::-1][:_REJECTIONS],
        }


def feeds_for(role: Role, feeds: list[Health]) -> list[Health]:
    """The failing ones first. A private feed's path is its secret, and an error may quote it."""
    if role is not Role.WRITE:
        feeds = [replace(feed, name=host_of(feed), error="") for feed in feeds]
    return sorted(feeds, key=lambda feed: not feed.failures)


def _most(counts: list[int]) -> int:
    return max(counts, default=0)
