"""The metrics that every process has, and the port that serves them. No label holds users' text."""

import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from socketserver import ThreadingMixIn
from typing import TYPE_CHECKING, Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import prometheus_client as prometheus

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment

CAUSES = ("invalid", "crash")
_ORIGIN = ("collection", "service")
_QUICK = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10)
_SLOW = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)

prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self, collection: str, service: str) -> None:
        self._origin = (collection, service)
        self.handled = 0
        self.rejected = 0
        self._stories = self._family(
            prometheus.Counter, "stories", "Stories and edits handled", "language", "outcome"
        )
        self._rejections = self._family(
            prometheus.Counter, "rejections", "Items that this process rejected", "cause"
        )
        self.calls = self._family(
            prometheus.Counter, "grpc_requests", "Finished gRPC calls", "method", "code"
        )
        self.call_duration = self._family(
            prometheus.Histogram, "grpc_duration_seconds", "gRPC calls", "method", buckets=_QUICK
        )
        self.story_duration: prometheus.Histogram = self._family(
            prometheus.Histogram, "story_duration_seconds", "Work on one story", buckets=_QUICK
        )()
        self.bus_errors: prometheus.Counter = self._family(
            prometheus.Counter, "bus_errors", "Failed calls on the bus"
        )()
        self.in_flight = self.gauge("in_flight", "Stories taken and not yet passed on")
        for cause in CAUSES:
            self._rejections(cause)

    def count(self, stories: Iterable[tuple[str, str]]) -> None:
        """Each by its language and its outcome."""
        for (language, outcome), number in Counter(stories).items():
            self.handled += number
            self._stories(language or "unknown", outcome).inc(number)

    def reject(self, cause: str) -> None:
        self.rejected += 1
        self._rejections(cause).inc()

    def gauge(
        self, name: str, summary: str, value: Callable[[], float] | None = None
    ) -> prometheus.Gauge:
        gauge: prometheus.Gauge = self._family(prometheus.Gauge, name, summary)()
        if value:
            gauge.set_function(value)
        return gauge

    def gauges(self, name: str, summary: str, *labels: str) -> Callable[..., prometheus.Gauge]:
        """A gauge for each set of the labels' values."""
        return self._family(prometheus.Gauge, name, summary, *labels)

    def latency(self, name: str, summary: str) -> prometheus.Histogram:
        histogram: prometheus.Histogram = self._family(
            prometheus.Histogram, name, summary, buckets=_SLOW
        )()
        return histogram

    def _family(
        self, kind: Callable[..., Any], name: str, summary: str, *labels: str, **options: object
    ) -> Callable[..., Any]:
        family = kind(f"newsloom_{name}", summary, (*_ORIGIN, *labels), **options)
        return cache(lambda *values: family.labels(*self._origin, *values))


class _Quiet(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve_metrics(host: str, port: int, ready: Callable[[], bool]) -> None:
    """Serve /metrics, /healthz and /readyz from a thread, until the process ends."""
    metrics = prometheus.make_wsgi_app()

    def respond(environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        match environ["PATH_INFO"]:
            case "/metrics":
                return metrics(environ, start)  # type: ignore[no-any-return]
            case "/healthz":
                status = "200 OK"
            case "/readyz":
                status = "200 OK" if ready() else "503 Service Unavailable"
            case _:
                status = "404 Not Found"
        start(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    class Server(ThreadingMixIn, WSGIServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        daemon_threads = True

    server = Server((host, port), _Quiet)
    server.set_app(respond)
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
