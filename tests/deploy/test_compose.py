"""No Docker engine is needed: the containers' commands run as plain processes."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from functools import partial

import pytest
import yaml

from newsloom.client import Client
from newsloom.errors import NewsloomError
from newsloom_services.settings import METRICS_OFFSET, SERVICES
from tests.support.news import SAMPLE
from tests.support.stack import PATIENCE, Ports, wait_until
from tests.support.tools import ROOT, run, tool

pytestmark = pytest.mark.conda

DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    for name in ("Makefile", "docker-compose.yml"):
        shutil.copy(ROOT / name, folder)
    refusal = run("docker-compose", "config", cwd=folder, status=1)
    assert "run make secrets first" in refusal.stderr
    run("make", "secrets", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def services(project):
    config = run("docker-compose", "config", "--format", "json", cwd=project)
    return json.loads(config.stdout)["services"]


def test_secrets_are_private_and_made_once(project):
    secrets = (project / ".env").read_text()
    run("make", "secrets", cwd=project)
    assert (project / ".env").read_text() == secrets
    assert (project / ".env").stat().st_mode & 0o077 == 0
    assert len({line.partition("=")[2] for line in secrets.splitlines()}) == 3
    run("git", "check-ignore", ".env", cwd=ROOT)


def test_the_health_check_of_nats_only_looks(services):
    assert services["nats"]["healthcheck"]["test"][:2] == ["CMD", "wget"]


def test_every_container_is_checked_private_and_has_its_files(project, services):
    assert set(services) == {*SERVICES, "nats", "prometheus", "grafana"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        assert "volume" in {volume["type"] for volume in service["volumes"]}
        for volume in service["volumes"]:
            if volume["type"] == "bind":
                assert (ROOT / os.path.relpath(volume["source"], project)).exists()
    assert re.search(r"^USER [1-9]", DOCKERFILE, re.MULTILINE)


def test_every_service_can_be_scaled_and_its_replicas_are_scraped(project, services):
    config = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    (discovery,) = config["scrape_configs"][0]["dns_sd_configs"]
    assert set(discovery["names"]) == set(SERVICES)
    for name in SERVICES:
        service = services[name]
        assert "container_name" not in service
        assert name == "gateway" or "ports" not in service
        assert int(service["environment"]["NEWSLOOM_PORT"]) + METRICS_OFFSET == discovery["port"]
    ranges = os.environ | {"GRPC_PORTS": "7410-7419", "PAGE_PORTS": "7420-7429"}
    assert "7410-7419" in run("docker-compose", "config", cwd=project, env=ranges).stdout


def test_the_services_work_with_their_commands_and_environments(services, tmp_path):
    """Only what containers keep apart is changed: ports, paths and the name `nats`."""
    (compiling,) = re.findall(r"^RUN (python -m newsloom.*)", DOCKERFILE, re.MULTILINE)
    run(*compiling.split())
    ports = Ports()
    nats_port, monitor_port = ports.first + 90, ports.first + 91
    config = (ROOT / "deploy/nats/nats.conf").read_text()
    changes = {"4222": nats_port, "8222": monitor_port, "/data": f'"{tmp_path}"'}
    for old, new in (changes | {"\nhttp_": "\nhost: 127.0.0.1\nhttp_"}).items():
        config = config.replace(old, str(new))
    (tmp_path / "nats.conf").write_text(config)

    with ExitStack() as running:
        running.callback(ports.release)

        def start(command, environment):
            process = running.enter_context(
                subprocess.Popen([tool(command[0]), *command[1:]], env=environment)
            )
            running.callback(process.send_signal, signal.SIGTERM)
            return process

        def is_healthy(process, service, environment):
            assert process.poll() is None, service["command"]
            check = service["healthcheck"]["test"][1:]
            return subprocess.run(check, env=environment, capture_output=True).returncode == 0

        nats = services["nats"]
        start([*nats["command"][:-1], tmp_path / "nats.conf"], nats["environment"])
        checks = []
        for index, name in enumerate([*SERVICES, "segmentation", "clustering"]):
            environment = services[name]["environment"] | {"PATH": os.environ["PATH"]}
            assert environment["NEWSLOOM_NATS"] == "nats://nats:4222"
            environment["NEWSLOOM_NATS"] = f"nats://127.0.0.1:{nats_port}"
            environment["NEWSLOOM_PORT"] = str(ports.first + 3 * index)
            environment["NEWSLOOM_DATA"] = str(tmp_path / "replicas")
            process = start(services[name]["command"], environment)
            checks.append(partial(is_healthy, process, services[name], environment))
        for check in checks:
            wait_until(check, 900)

        gateway = f"127.0.0.1:{ports.first + 3 * SERVICES.index('gateway')}"
        with Client(gateway, token=environment["NEWSLOOM_TOKEN"], patience=PATIENCE) as client:
            assert client.wait(client.submit(SAMPLE).position, PATIENCE)
            assert client.link("en-01", "en-03").linked
        with Client(gateway, token="") as client, pytest.raises(NewsloomError, match=r"(?i)token"):
            client.status()


def test_the_deployments_name_the_nats_release_that_the_tests_run_on(services):
    (series,) = re.findall(r"v(\d+\.\d+\.)", run("nats-server", "--version").stdout)
    image = services["nats"]["image"]
    assert image.startswith(f"nats:{series}")
    assert f"image: {image}\n" in (ROOT / "deploy/kubernetes/nats.yaml").read_text()
