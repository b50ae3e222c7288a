"""A real Prometheus loads the alerts, and runs the dashboard's queries, over figures that are made up."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import get_args

import httpx
import pytest
import yaml

from runebus.operations.verdict import Cause
from runebus.store.embedded.binary import find_binary
from tests.deploy.tools import DEPLOY, PROMETHEUS, alerts, dashboard_queries
from tests.support.server import free_port
from tests.support.waiting import wait_until

SOUND = {"store_up": 1}
ALERTS = {
    "down": "RunebusServiceDown",
    "unhealthy": "RunebusDutyUnhealthy",
    "lagging": "RunebusLagging",
    "stuck": "RunebusSagaStuck",
    "dead_letters": "RunebusDeadLetters",
    "unsafe": "RunebusStoreUnsafe",
    "filling": "RunebusStoreFilling",
}
SICK = {
    "RunebusStoreAway": {"store_up": 0},
    "RunebusAbsent": {"store_up": None},
    **{ALERTS[cause]: {f'problem{{cause="{cause}",name="match"}}': 1} for cause in get_args(Cause)},
}


class Exporter(BaseHTTPRequestHandler):
    figures = SOUND

    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/plain; version=0.0.4")
        self.end_headers()
        for name, value in self.figures.items():
            if value is not None:
                self.wfile.write(f"runebus_{name} {value}\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """The configuration is the one in deploy/, but for its pace and where it finds its targets."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    exporter = HTTPServer(("127.0.0.1", 0), Exporter)
    threading.Thread(target=exporter.serve_forever, daemon=True).start()
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "100ms", "evaluation_interval": "100ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{exporter.server_port}"]}]
    (folder / "prometheus.yml").write_text(json.dumps(config))
    command = [find_binary(PROMETHEUS), f"--web.listen-address={address}", "--log.level=error"]
    with (
        exporter,
        subprocess.Popen(command, cwd=folder) as server,
        httpx.Client(base_url=f"http://{address}") as client,
    ):

        def is_ready():
            assert server.poll() is None, "Prometheus refused its files"
            try:
                return client.get("/-/ready").is_success
            except httpx.TransportError:
                return False

        try:
            wait_until(is_ready)
            yield client
        finally:
            server.kill()
            exporter.shutdown()


def test_each_fault_raises_its_own_alert_and_a_sound_system_raises_none(prometheus):
    def raised():
        found = prometheus.get("/api/v1/alerts").json()["data"]["alerts"]
        return {each["labels"]["alertname"] for each in found if each["state"] == "firing"}

    assert SICK.keys() == alerts().keys()
    wait_until(lambda: prometheus.get("/api/v1/query?query=runebus_store_up").json()["data"]["result"])
    wait_until(lambda: not raised())
    for name, changes in SICK.items():
        Exporter.figures = SOUND | changes
        wait_until(lambda name=name: raised() == {name})


def test_prometheus_runs_each_of_the_dashboards_queries(prometheus):
    answers = {
        query: prometheus.get("/api/v1/query", params={"query": query}) for query in dashboard_queries()
    }
    assert answers
    assert {query: answer.text for query, answer in answers.items() if not answer.is_success} == {}
