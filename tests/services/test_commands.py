"""`up`, `serve`, `feed` and `status`, when things are right and when they are not."""

import json
import socket

import pytest

from newsloom_services.settings import SERVICES
from tests.support.stack import Ports
from tests.support.tools import run, tool


@pytest.fixture
def port():
    ports = Ports()
    yield ports.first
    ports.release()


def test_status_has_a_row_a_process(system):
    rows = json.loads(system.cli("status", "--json").stdout)
    assert [row["service"] for row in rows] == list(SERVICES)
    assert all({"pid", "grpc", "metrics", "ready", "pending"} <= row.keys() for row in rows)
    assert rows[0]["grpc"] == system.server
    assert len(system.cli("status").stdout.splitlines()) == 1 + len(SERVICES)


def test_feed_names_a_bad_line_and_submits_the_others(system):
    lines = (
        '{"id": "fed1", "text": "One."}\n{"id": "fed2"}\n{oops\n{"id": "fed3", "text": "Three."}'
    )
    result = system.cli("feed", "-", "--wait", input=lines, status=1)
    assert "fed2" in result.stderr
    assert "line 3" in result.stderr
    assert "2 stories" in result.stdout
    system.client.link("fed1", "fed3")


@pytest.mark.parametrize("command", [["status"], ["feed", "-"], ["delete", "a"]])
def test_an_absent_server_is_named(command, port):
    result = run("newsloom", *command, "--server", f"127.0.0.1:{port}", input="", status=1)
    assert f"cannot reach 127.0.0.1:{port}" in result.stderr


@pytest.mark.parametrize("command", [["delete"], ["show", "story"], ["status", "--server"]])
def test_an_argument_that_is_not_utf8_is_named(command, port, monkeypatch):
    monkeypatch.setenv("NEWSLOOM_SERVER", f"127.0.0.1:{port}")
    result = run("newsloom", *command, "caf\udce9", status=1)
    assert result.stderr == "newsloom: 'caf\\udce9' is not UTF-8\n"


@pytest.mark.parametrize("offset", [0, 3, 12])
def test_up_names_a_port_that_is_taken(tmp_path, port, offset):
    with socket.create_server(("127.0.0.1", port + offset)):
        result = run("newsloom", "up", "--data", tmp_path, "--port", port, status=1)
    assert f"port {port + offset} is taken" in result.stderr


def test_up_refuses_data_that_is_in_use(system, port):
    result = run("newsloom", "up", "--data", system.data, "--port", port, status=1)
    assert "another `newsloom up`" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up", "--host", "0.0.0.0"], "NEWSLOOM_TOKEN"),
        (["serve", "linking", "--host", "0.0.0.0"], "NEWSLOOM_TOKEN"),
        (["up", "--collection", "a.>"], "--collection"),
        (["up", "--retention", "soon"], "--retention"),
        (["up", "--preset", "nobody2000"], "nobody2000"),
        (["up", "--replicas", "linking=40"], "100 ports"),
        (["up", "--tls-cert", tool("sh")], "--tls-key"),
        (["backup", "out.gz"], "holds no data"),
        (["restore", tool("sh")], "cannot be read as a backup"),
    ],
    ids=lambda value: " ".join(value[:2]) if isinstance(value, list) else "",
)
def test_a_bad_setting_is_named(arguments, cause, tmp_path, port, monkeypatch):
    monkeypatch.setenv("NEWSLOOM_PORT", str(port))
    assert cause in run("newsloom", *arguments, cwd=tmp_path, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_replica_with_another_configuration_is_refused(system, tmp_path):
    config = tmp_path / "other.toml"
    config.write_text("[events]\nthreshold = 0.987\n")
    replica = system.serve("segmentation", "--config", config)
    assert replica.wait() == 78
    assert "newsloom pin" in replica.log.read_text()
