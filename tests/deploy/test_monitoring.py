import json
import re
import subprocess
import urllib.parse
import urllib.request
from contextlib import suppress
from itertools import count

import pytest
import yaml

from newsloom.errors import NotFoundError
from tests.support.nats import publish
from tests.support.news import stream
from tests.support.stack import PATIENCE, Stack, wait_until
from tests.support.tools import ROOT, run, tool

PROMETHEUS = ROOT / "deploy/prometheus"
RULES = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/newsloom.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]


def test_promtool_passes_the_configs_and_the_alert_tests():
    run("promtool", "check", "config", "prometheus.yml", "local.yml", cwd=PROMETHEUS)
    run("promtool", "test", "rules", "alerts.test.yml", cwd=PROMETHEUS)


@pytest.mark.parametrize("alert", [rule["alert"] for rule in RULES])
def test_every_alert_is_tested_and_explained(alert):
    assert f"alertname: {alert}\n" in (PROMETHEUS / "alerts.test.yml").read_text()
    assert f"| `{alert}` |" in (ROOT / "docs/monitoring.md").read_text("utf-8")


def test_the_dashboard_uses_the_provisioned_datasource():
    provisioned = ROOT / "deploy/grafana/provisioning/datasources/prometheus.yml"
    (source,) = yaml.safe_load(provisioned.read_text())["datasources"]
    assert {panel["datasource"]["uid"] for panel in PANELS} == {source["uid"]}


@pytest.fixture
def watched(tmp_path):
    """A system, and a way to query the Prometheus that `make monitor` points at it."""
    with Stack(tmp_path) as stack:
        port = stack.port + 98

        def query(expression):
            url = f"http://127.0.0.1:{port}/api/v1/query"
            form = urllib.parse.urlencode({"query": expression}).encode()
            with suppress(OSError), urllib.request.urlopen(url, form, PATIENCE) as reply:
                return [
                    one for one in json.load(reply)["data"]["result"] if one["value"][1] != "NaN"
                ]
            return []

        command = [tool("make"), "monitor", f"DATA={stack.data}", f"PROMETHEUS_PORT={port}"]
        with subprocess.Popen(command, cwd=ROOT) as monitor:
            try:
                yield stack, query
            finally:
                monitor.terminate()


def test_every_panel_and_alert_has_data_on_a_fed_system(watched):
    stack, query = watched
    queries = {
        target["expr"].replace("$collection", "default").replace("$__rate_interval", "1m")
        for panel in PANELS
        for target in panel["targets"]
    }
    # An alert on a metric or label that does not exist would be silent for ever.
    selector = r"(?:newsloom|process)_\w+(?:\{(?!code)[^}]*\})?"
    queries |= {found for rule in RULES for found in re.findall(selector, rule["expr"])}
    rounds = count()

    def all_answered():
        stack.feed(stream(4, f"round{next(rounds)}-"))
        publish(stack.nats, b"{")
        with pytest.raises(NotFoundError):
            stack.client.link("nobody", "nothing")
        queries.difference_update([*filter(query, queries)])
        return not queries

    wait_until(lambda: query("count(newsloom_ready == 1) == 7"))
    with suppress(AssertionError):
        wait_until(all_answered)
    assert not queries
    assert query('sum(newsloom_stories_total{service="topics"}) > 0')
    assert not query('ALERTS{severity="critical", alertstate="firing"}')
