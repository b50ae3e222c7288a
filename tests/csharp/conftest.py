"""The C# client's tests, which `make test-csharp` runs. All the C# is built once."""

import os

import pytest

from runebus.store.embedded.server import embedded_server
from tests.support.dotnet import build, run_dotnet
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT, runebus

STRANGERS = """
[runebus.games]
awkward = tests.csharp.awkward:GAME
odd = tests.gateway.odd_game:GAME
spades = spades:GAME
[runebus.services]
clans = clans.service:SERVICE
"""


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """An environment with strangers' games and a stranger's service besides the bundled ones."""
    plugins = tmp_path_factory.mktemp("plugins")
    (package := plugins / "strangers-0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: strangers\nVersion: 0\n")
    (package / "entry_points.txt").write_text(STRANGERS)
    folders = (plugins, ROOT, ROOT / "examples/spades/src", ROOT / "examples/clans/src")
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}


@pytest.fixture(scope="session")
def built(tmp_path_factory, installed):
    """Gives a program's path by its name."""
    folder = tmp_path_factory.mktemp("csharp")
    runebus("contracts", folder, "--all-games", env=installed)
    build(ROOT / "tests/csharp/program", folder, Generated=folder)
    return lambda name: folder / f"bin/{name}/debug/{name}.dll"


@pytest.fixture(scope="session")
def check(built):
    """Runs a method of program/, such as `Live.Logins`."""
    return lambda *arguments: run_dotnet(built("Checks"), *arguments)


@pytest.fixture(scope="session")
def up(tmp_path_factory, installed):
    with (
        embedded_server(tmp_path_factory.mktemp("up")) as redis,
        gateway_process(redis, command=["up"], env=installed) as process,
    ):
        process.redis = redis
        yield process
        # Its own processes end before the store does.
        process.terminate()
        process.wait()
