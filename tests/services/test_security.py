"""A token, TLS and NATS credentials; and two collections on one server."""

import ssl
from contextlib import closing
from http.client import HTTPSConnection
from urllib.request import urlopen

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from newsloom.client import Client
from newsloom.errors import NotFoundError
from newsloom.wire.status import UnauthenticatedError, UnavailableError
from tests.support.exports import exported, ran
from tests.support.nats import NatsServer
from tests.support.news import stream, write_stories
from tests.support.stack import Stack
from tests.support.tools import run, self_signed

TOKEN, PASSWORD = "token-7c1d9e", "password-52ab0f"
STORIES = stream(30, "guarded")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls") / "cert.pem")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, certificate):
    folder = tmp_path_factory.mktemp("guarded")
    environment = {
        "NEWSLOOM_TOKEN": TOKEN,
        "NEWSLOOM_TLS_CERT": str(certificate),
        "NEWSLOOM_TLS_KEY": f"{certificate}.key",
        "NEWSLOOM_TLS_CA": str(certificate),
        "NEWSLOOM_NATS_CA": str(certificate),
    }
    stack = Stack(folder, "--log-level", "debug", environment=environment)
    stack.environment["NEWSLOOM_NATS"] = f"tls://loom:{PASSWORD}@127.0.0.1:{stack.port + 3}"
    config = f"""
        authorization {{ user: loom, password: "{PASSWORD}" }}
        tls {{ cert_file: "{certificate}", key_file: "{certificate}.key" }}"""
    with NatsServer(folder / "nats", stack.port + 3, config), stack:
        stack.feed(STORIES)
        yield stack


@pytest.mark.parametrize("token", ["", "wrong"])
def test_calls_need_the_token(guarded, certificate, token):
    for service in ("gateway", "linking"):
        address = guarded.processes(service)[0].grpc
        client = Client(address, token=token, tls_ca=certificate)
        with client, pytest.raises(UnauthenticatedError, match="NEWSLOOM_TOKEN"):
            client.link("guarded0", "guarded1")


def test_only_health_and_metrics_are_open(guarded, certificate):
    credentials = grpc.ssl_channel_credentials(certificate.read_bytes())
    for process in guarded.processes():
        assert urlopen(f"http://{process.metrics}/metrics").status == 200
        with grpc.secure_channel(process.grpc, credentials) as channel:
            health = health_pb2_grpc.HealthStub(channel)
            assert health.Check(health_pb2.HealthCheckRequest()).status == 1
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                ProtoReflectionDescriptorDatabase(channel).get_services()


def test_a_call_without_tls_gets_nowhere(guarded):
    with Client(guarded.server, token=TOKEN) as client, pytest.raises(UnavailableError):
        client.status()


def test_the_page_has_the_same_certificate_and_token(guarded, certificate):
    trusting = ssl.create_default_context(cafile=certificate)
    for token, status in ((TOKEN, 200), ("wrong", 401)):
        with closing(HTTPSConnection("127.0.0.1", guarded.port + 1, context=trusting)) as page:
            page.request("GET", "/", headers={"Authorization": f"Bearer {token}"})
            assert page.getresponse().status == status


def test_secrets_stay_out_of_logs_and_arguments(guarded):
    pids = ",".join(str(process.pid) for process in guarded.processes())
    texts = [run("ps", "-ww", "-o", "args", "-p", pids).stdout, guarded.output.read_text()]
    texts += [path.read_text() for path in (guarded.data / "logs").iterdir()]
    assert "serve linking" in texts[0]
    assert not any(secret in text for text in texts for secret in (TOKEN, PASSWORD))


def test_wrong_nats_credentials_are_named(guarded, tmp_path):
    environment = guarded.environment | {
        "NEWSLOOM_NATS": f"tls://127.0.0.1:{guarded.port + 3}",
        "NEWSLOOM_NATS_USER": "loom",
        "NEWSLOOM_NATS_PASSWORD": "not-it",
    }
    result = run("newsloom", "backup", tmp_path / "b", env=environment, status=1)
    assert "refuses the credentials" in result.stderr
    assert "not-it" not in result.stderr
    run(
        "newsloom", "backup", tmp_path / "b", env=environment | {"NEWSLOOM_NATS_PASSWORD": PASSWORD}
    )


def test_two_collections_do_not_see_each_other(guarded, tmp_path):
    ours = {k: v for k, v in guarded.environment.items() if k != "NEWSLOOM_SERVER"}
    stories = stream(20, "second")
    with Stack(tmp_path, "--collection", "second", environment=ours) as second:
        second.feed(stories)
        assert len(second.processes()) == len(guarded.processes()) == 7
        for stack, own, foreign in ((second, stories, STORIES), (guarded, STORIES, stories)):
            assert exported(stack) == ran(write_stories(tmp_path / "own.jsonl", own))
            with pytest.raises(NotFoundError):
                stack.client.link(foreign[0].id, own[0].id)


def test_a_server_that_would_refuse_our_batches_is_named(tmp_path):
    stack = Stack(tmp_path)
    with NatsServer(tmp_path / "nats", stack.port + 3, "max_payload: 256KB") as server:
        result = run(
            "newsloom",
            "serve",
            "gateway",
            "--nats",
            server.url,
            "--port",
            stack.port,
            status=78,
            cwd=tmp_path,
        )
    assert "max_payload of 1MB" in result.stderr
