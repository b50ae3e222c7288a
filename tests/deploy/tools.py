"""The programs that own the formats in deploy/. None needs a Docker engine or a cluster."""

import json
import os
import subprocess

import yaml

from runebus.store.embedded.binary import Program, find_binary
from tests.support.processes import ROOT

DEPLOY = ROOT / "deploy"


def _program(command, package, oldest):
    return Program(
        name=command,
        commands=(command,),
        oldest_major_version=oldest,
        package=f"{package} >={oldest}",
        advice=f"Put {command} on PATH",
    )


COMPOSE = _program("docker-compose", "docker-compose", 2)
KUSTOMIZE = _program("kustomize", "kustomize", 5)
PROMETHEUS = _program("prometheus", "prometheus", 2)


def run(program, *arguments, **options):
    command = [find_binary(program), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compose_services(**variables):
    """As Compose itself resolves them."""
    environment = {**os.environ, "REDIS_PASSWORD": "forthetest", "GRAFANA_PASSWORD": "forthetest"}
    environment |= variables
    resolved = run(COMPOSE, "--file", DEPLOY / "compose.yaml", "config", "--format", "json", env=environment)
    return json.loads(resolved)["services"]


def alerts():
    (group,) = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    return {rule["alert"]: rule["expr"] for rule in group["rules"]}


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    return [each["expr"].replace("$__rate_interval", "1m") for panel in panels for each in panel["targets"]]
