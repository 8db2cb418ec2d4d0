"""Watching through nginx, with its time-outs and the gateway's heartbeat shortened alike."""

import asyncio
import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import AsyncMock, patch
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest

from newsloom import Story
from newsloom.catalog.files import write_chunks
from newsloom.client import Client
from newsloom.v1 import gateway_pb2, gateway_pb2_grpc, query_pb2, query_pb2_grpc
from newsloom.wire.status import UnavailableError
from newsloom_services.gateway.queries import QueryService
from newsloom_services.gateway.watching import HEARTBEAT_SECONDS
from tests.support.pages import page_of
from tests.support.stack import PATIENCE, Ports, wait_until
from tests.support.tools import tool

NGINX_DEFAULT_SECONDS = 60
SECONDS = 2
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    grpc_read_timeout {seconds}s;
    proxy_read_timeout {seconds}s;
    client_body_timeout {seconds}s;
    send_timeout {seconds}s;
    server {{
        listen {grpc} http2;
        location / {{ grpc_pass {gateway}; }}
    }}
    server {{
        listen {http};
        location / {{ proxy_pass {page}; }}
    }}
}}
"""


@pytest.fixture(scope="module")
def proxy(stack, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("nginx"), Ports()
    (folder / "sitecustomize.py").write_text(
        "from newsloom_services.gateway import watching\n"
        f"watching.HEARTBEAT_SECONDS = {HEARTBEAT_SECONDS * SECONDS / NGINX_DEFAULT_SECONDS}\n"
    )
    path = os.pathsep.join(filter(None, (str(folder), stack.environment.get("PYTHONPATH"))))
    with patch.dict(stack.environment, PYTHONPATH=path):
        gateway = stack.serve("gateway")
    listen = {"grpc": f"127.0.0.1:{ports.first}", "http": f"127.0.0.1:{ports.first + 1}"}
    (folder / "nginx.conf").write_text(
        NGINX.format(seconds=SECONDS, gateway=gateway.address, page=page_of(gateway), **listen)
    )
    log = folder / "error.log"
    nginx = subprocess.Popen([tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", log])
    try:
        with Client(listen["grpc"]) as client:
            wait_until(lambda: client.story("en-01"))
        yield SimpleNamespace(nginx=nginx, gateway=gateway, log=log, **listen)
    finally:
        for process in (nginx, gateway):
            process.terminate()
            process.wait(PATIENCE)
        ports.release()


@contextmanager
def frozen(process):
    """Its connections stay open and go silent, as when a network drops them without a word."""
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def news(stack, name):
    stack.feed([Story(id=name, title=f"Bell of the {name} chapel is recast", source="Belfry")])


def first_story(changes):
    return next(change.story_id for change in changes if change.story_id)


def test_quiet_watches_outlive_the_proxys_time_out(stack, proxy):
    request, cursor = query_pb2.WatchChangesRequest(), stack.client.cursor()
    command = [tool("newsloom"), "watch", "--server", proxy.grpc, "--cursor", cursor]
    with (
        Client(proxy.grpc, patience=0) as client,
        build_opener(ProxyHandler({})).open(f"http://{proxy.http}/api/changes") as events,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=stack.environment) as cli,
    ):
        try:
            plain = query_pb2_grpc.QueryServiceStub(client.channel).WatchChanges(request)
            changes = client.watch()
            news(stack, "north")
            assert any("story north" in line for line in cli.stdout)
            time.sleep(1.5 * SECONDS)
            news(stack, "south")

            assert any(change.story_id == "south" for one in plain for change in one.changes)
            assert any(change.story_id == "south" for change in changes)
            assert any("story south" in line for line in cli.stdout)
            assert any(b'"story_id":"south"' in line for line in events)
        finally:
            cli.terminate()
    # On a busy machine another call may take that long.
    assert not re.search("timed out.*(WatchChanges|/api/changes)", proxy.log.read_text())


def test_an_export_that_takes_long_keeps_its_call_alive(monkeypatch, tmp_path):
    monkeypatch.setattr("newsloom_services.gateway.watching.HEARTBEAT_SECONDS", 0)

    async def main():
        written = asyncio.Event()

        async def export(render):
            await written.wait()
            yield "assignments.jsonl", b"{}"
            yield "events.jsonl", b"[]"

        service = QueryService(AsyncMock(), SimpleNamespace(export=export))
        parts = service.Export(query_pb2.ExportRequest(), None)
        early = [await anext(parts), await anext(parts)]
        written.set()
        return early + [part async for part in parts]

    write_chunks(((part.name, part.content) for part in asyncio.run(main())), tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files == {"assignments.jsonl": b"{}", "events.jsonl": b"[]"}


def test_a_watch_notices_a_dropped_connection(proxy, monkeypatch):
    monkeypatch.setattr("newsloom.client._PING_SECONDS", SECONDS / 4)
    with Client(proxy.grpc, patience=0, timeout=PATIENCE) as client:
        changes = client.watch()
        with frozen(proxy.nginx), pytest.raises(UnavailableError, match=r"ping|keepalive"):
            next(changes)


def test_a_watch_resumes_when_the_proxy_has_lost_its_server(stack, proxy):
    with Client(proxy.grpc, patience=PATIENCE) as client, ThreadPoolExecutor(1) as pool:
        seen = pool.submit(first_story, client.watch())
        with frozen(proxy.gateway):
            stack.client.submit([Story(id="east", title="Organ of the east chapel is retuned")])
            wait_until(lambda: "timed out" in proxy.log.read_text())
        assert seen.result(PATIENCE) == "east"


def test_a_watch_goes_on_past_the_clients_own_time_out(stack, proxy):
    with Client(proxy.grpc, patience=0, timeout=SECONDS / 2) as client:
        changes = client.watch()
        time.sleep(SECONDS / 2)
        news(stack, "west")
        assert first_story(changes) == "west"


def test_a_client_that_pings_often_is_not_cut_off(stack):
    options = [
        ("grpc.keepalive_time_ms", 1000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with grpc.insecure_channel(stack.server, options) as channel:
        stream = query_pb2_grpc.QueryServiceStub(channel).WatchChanges(
            query_pb2.WatchChangesRequest()
        )
        # gRPC pings once a second at most, and by default a server gives up at the fourth.
        never = gateway_pb2.WaitRequest(position=1 << 60, max_seconds=5.5)
        assert not gateway_pb2_grpc.GatewayServiceStub(channel).Wait(never).reached
        assert stream.is_active()
