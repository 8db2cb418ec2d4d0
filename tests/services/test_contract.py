"""What every process does, whichever service it is."""

import socket
from urllib.request import urlopen

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from prometheus_client.parser import text_string_to_metric_families

from newsloom_services.settings import SERVICES
from tests.support.news import SAMPLE


@pytest.fixture(params=SERVICES)
def process(request, system):
    (process,) = system.processes(request.param)
    return process


def api_of(process):
    return f"newsloom.v1.{process.service.title()}Service"


def samples(process):
    with urlopen(f"http://{process.metrics}/metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    return [sample for family in families for sample in family.samples]


def test_each_is_a_process_of_its_own(system):
    assert len({process.pid for process in system.processes()} - {system.up.pid}) == len(SERVICES)


def test_it_is_healthy(process):
    with grpc.insecure_channel(process.grpc) as channel:
        for name in ("", api_of(process)):
            request = health_pb2.HealthCheckRequest(service=name)
            assert health_pb2_grpc.HealthStub(channel).Check(request).status == 1
    for probe in ("healthz", "readyz"):
        assert urlopen(f"http://{process.metrics}/{probe}").status == 200


def test_reflection_describes_its_api(process):
    with grpc.insecure_channel(process.grpc) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert api_of(process) in database.get_services()
        assert database.FindFileContainingSymbol(api_of(process)).service[0].method


def test_it_has_the_common_metrics(process):
    ours = [sample for sample in samples(process) if sample.name.startswith("newsloom_")]
    assert {sample.name.removeprefix("newsloom_") for sample in ours} >= {
        "story_duration_seconds_count",
        "in_flight",
        "consumer_lag",
        "rejections_total",
        "grpc_requests_total",
        "grpc_duration_seconds_count",
        "ready",
    }
    assert {sample.labels["service"] for sample in ours} == {process.service}
    handled = sum(sample.value for sample in ours if sample.name == "newsloom_stories_total")
    assert handled >= len(SAMPLE)


def test_it_listens_on_loopback_only(process):
    for address in (process.grpc, process.metrics):
        # Another address of this machine: free to bind only if the process has not taken them all.
        socket.create_server(("127.0.0.2", int(address.rpartition(":")[2]))).close()


def test_its_log_is_structured(process, system):
    entries = system.log(process.service)
    assert all({"time", "level", "service", "message"} <= entry.keys() for entry in entries)
    if process.service not in ("gateway", "linking"):
        assert "en-01" in {entry.get("story") for entry in entries}
