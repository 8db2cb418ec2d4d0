import argparse
import os
from dataclasses import fields

import kubernetes_validate
import pytest
import yaml

from newsloom_services.bus.topology import QUEUES, Topology
from newsloom_services.settings import SERVICES, Settings, variable
from tests.support.tools import ROOT, run

pytestmark = pytest.mark.conda

FOLDER = ROOT / "deploy/kubernetes"


@pytest.fixture(scope="module")
def objects():
    """By kind, then by name."""
    found = {}
    for one in yaml.safe_load_all(run("kustomize", "build", FOLDER).stdout):
        found.setdefault(one["kind"], {})[one["metadata"]["name"]] = one
    return found


def container(workload):
    (only,) = workload["spec"]["template"]["spec"]["containers"]
    return only


@pytest.fixture
def settings(objects, monkeypatch):
    name = container(objects["Deployment"]["gateway"])["envFrom"][0]["configMapRef"]["name"]
    values = objects["ConfigMap"][name]["data"]
    assert set(values) <= {variable(setting.name) for setting in fields(Settings)}
    monkeypatch.setattr(os, "environ", dict(values))
    return Settings.read(argparse.Namespace())


def test_the_objects_fit_the_kubernetes_schemas(objects):
    # KEDA's schema comes with KEDA.
    for kind in objects.keys() - {"ScaledObject"}:
        for one in objects[kind].values():
            kubernetes_validate.validate(one, "1.37", strict=True)


def test_nats_is_not_killed_for_lack_of_a_quorum(objects):
    probe = container(objects["StatefulSet"]["nats"])["livenessProbe"]
    assert probe["httpGet"]["path"] == "/healthz?js-enabled-only=true"


def test_every_service_has_probes_requests_and_its_secrets(objects, settings):
    assert set(objects["Deployment"]) == set(SERVICES)
    for name, deployment in objects["Deployment"].items():
        service = container(deployment)
        ports = {port["name"]: port["containerPort"] for port in service["ports"]}
        assert service["command"] == ["newsloom", "serve", name]
        assert ports == {"grpc": settings.port, "metrics": settings.metrics_port}
        assert service["readinessProbe"]["httpGet"] == {"path": "/readyz", "port": "metrics"}
        assert service["livenessProbe"]["httpGet"] == {"path": "/healthz", "port": "metrics"}
        assert set(service["resources"]["requests"]) == {"cpu", "memory"}
        secrets = {one["valueFrom"]["secretKeyRef"]["key"] for one in service["env"]}
        assert secrets == {"NEWSLOOM_TOKEN", "NEWSLOOM_READ_TOKEN", "NEWSLOOM_NATS_PASSWORD"}


def test_stateless_stages_scale_on_the_lag_of_their_own_consumers(objects, settings):
    topology = Topology(settings.collection)
    watched = {
        scaled["spec"]["scaleTargetRef"]["name"]: (trigger["stream"], trigger["consumer"])
        for scaled in objects["ScaledObject"].values()
        for trigger in [scaled["spec"]["triggers"][0]["metadata"]]
    }
    assert watched == {queue.consumer: (topology.name(queue), queue.consumer) for queue in QUEUES}
    assert objects["StatefulSet"]["nats"]["spec"]["replicas"] == settings.stream_replicas


def test_nats_accepts_its_configuration():
    environment = {"POD_NAME": "nats-0", "NEWSLOOM_NATS_PASSWORD": "secret"}
    run("nats-server", "-t", "--config", FOLDER / "nats.conf", env=environment)
