"""Each file in deploy/ is read by a tool for its format, and the files agree with each other."""

import re
import subprocess
import sys
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from runebus.cli.flags.gateway import GatewayFlags
from runebus.cli.new_project import TEMPLATE
from runebus.host.deployment import find_deployment
from runebus.operations.http.server import LINGER_SECONDS
from tests.deploy.tools import DEPLOY, KUSTOMIZE, compose_services, run

KUBERNETES = "1.34"

EVERY_SERVICE = find_deployment().names


@pytest.fixture(scope="module")
def manifests():
    return list(yaml.safe_load_all(run(KUSTOMIZE, "build", DEPLOY)))


@pytest.mark.parametrize("folder", [DEPLOY, TEMPLATE])
def test_the_dockerfile_passes_hadolint_and_ends_as_a_user_who_is_not_root(folder):
    hadolint = Path(sys.executable).with_name("hadolint")
    result = subprocess.run([hadolint, folder / "Dockerfile"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
    last_stage = (folder / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    assert int(re.findall(r"^USER (\d+)$", last_stage, re.MULTILINE)[-1]) > 0


def test_the_manifests_fit_the_schemas_of_kubernetes(manifests):
    assert len(manifests) > len(EVERY_SERVICE)
    for manifest in manifests:
        kubernetes_validate.validate(manifest, KUBERNETES, strict=True)


def test_each_service_runs_apart_and_is_scraped(manifests):
    composed = {
        name: each["command"] for name, each in compose_services().items() if "runebus" in each["image"]
    }
    assert composed == {name: ["serve", name] for name in EVERY_SERVICE}
    pods = [each["spec"]["template"] for each in manifests if each["kind"] == "Deployment"]
    assert {pod["metadata"]["labels"]["app.kubernetes.io/component"] for pod in pods} == set(EVERY_SERVICE)
    for pod in pods:
        assert {"startupProbe", "readinessProbe", "livenessProbe"} <= pod["spec"]["containers"][0].keys()
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert set(job["dns_sd_configs"][0]["names"]) == set(EVERY_SERVICE)


def test_kubernetes_gives_the_settings_that_compose_does(manifests):
    (settings,) = [each["data"] for each in manifests if "RUNEBUS_PORT" in each.get("data", ())]
    # One with no value is only passed on from the shell, and is unset by default in both.
    composed = {name: value for name, value in compose_services()["match"]["environment"].items() if value}
    assert settings == {name: value for name, value in composed.items() if name != "RUNEBUS_REDIS"}


def test_compose_passes_on_every_setting_of_the_gateway():
    names = [field.name.replace("origins", "origin") for field in fields(GatewayFlags)]
    given = {f"RUNEBUS_{name.upper()}": f"a {name}" for name in (*names, "trusted_proxy")}
    assert given.items() <= compose_services(**given)["gateway"]["environment"].items()


def test_a_gateways_notes_of_fatal_calls_outlast_its_restart(manifests):
    gateway = compose_services()["gateway"]
    assert "/tmp" not in gateway.get("tmpfs", ())
    assert {each["target"]: each["type"] for each in gateway["volumes"]}["/tmp"] == "volume"
    # A pod's emptyDir lasts for as long as the pod does, however often its container is restarted.
    for pod in [each["spec"]["template"]["spec"] for each in manifests if each["kind"] == "Deployment"]:
        (name,) = [
            each["name"] for each in pod["containers"][0]["volumeMounts"] if each["mountPath"] == "/tmp"
        ]
        assert {"name": name, "emptyDir": {}} in pod["volumes"]


def test_prometheus_scrapes_the_metrics_port_which_is_not_published(manifests):
    gateway = compose_services()["gateway"]
    port = gateway["environment"]["RUNEBUS_METRICS_PORT"]
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert job["dns_sd_configs"][0]["port"] == int(port)
    assert int(port) not in [each["target"] for each in gateway["ports"]]
    pods = [each["spec"]["template"] for each in manifests if each["kind"] == "Deployment"]
    assert {pod["metadata"]["annotations"]["prometheus.io/port"] for pod in pods} == {port}
    services = [each["spec"] for each in manifests if each["kind"] == "Service"]
    assert {port["targetPort"] for service in services for port in service["ports"]} == {"http", "redis"}


def test_a_gateway_pod_serves_on_until_the_ingress_has_let_go_of_it(manifests):
    (pod,) = [
        each["spec"]["template"]["spec"]
        for each in manifests
        if (each["kind"], each["metadata"]["name"]) == ("Deployment", "gateway")
    ]
    (container,) = pod["containers"]
    seconds = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert 10 <= seconds < pod.get("terminationGracePeriodSeconds", 30) - LINGER_SECONDS


def test_the_image_is_named_everywhere_by_this_version():
    own = [DEPLOY / name for name in ("Dockerfile", "compose.yaml", "kustomization.yaml")]
    for file in (*own, TEMPLATE / "Dockerfile", DEPLOY.parent / "docs/operators/deployment.md"):
        tags = re.findall(r"(?:runebus:|newTag: )(\d[\d.]*\d)", file.read_text())
        assert set(tags) == {version("runebus")}, file
