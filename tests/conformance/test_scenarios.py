"""Every scenario, for each client. CONFORMANCE_DRIVER is the command of a driver to run in place of ours."""

import os
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from runebus.gateway.socket import connection
from tests.conformance.driver import running_driver
from tests.conformance.runner import play
from tests.support.node import plain_node, with_package

HERE = Path(__file__).parent
SCENARIOS = tomllib.loads((HERE / "scenarios.toml").read_text(encoding="utf-8"))
DRIVERS = {
    "python": lambda folder: [sys.executable, "-m", "tests.conformance.drivers.python"],
    "javascript": lambda folder: [
        plain_node(),
        shutil.copy(HERE / "drivers/javascript.mjs", with_package(folder)),
    ],
}
if given := os.environ.get("CONFORMANCE_DRIVER"):
    DRIVERS = {"given": lambda folder: shlex.split(given)}


@pytest.fixture(scope="session", params=DRIVERS)
def driver(request, tmp_path_factory):
    with running_driver(DRIVERS[request.param](tmp_path_factory.mktemp("driver"))) as running:
        yield running


@pytest.mark.parametrize("name", SCENARIOS)
async def test_a_client_passes(driver, name, url, redis, client, monkeypatch):
    # However slow the machine, a dropped reader gets as far as its close code.
    monkeypatch.setattr(connection, "FAREWELL_SECONDS", 600)
    await play(SCENARIOS[name], driver, url, redis, client)
