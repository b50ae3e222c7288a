"""Services that are installed for real: a module, and a distribution's metadata with its entry point."""

import os

import pytest

from runebus.cli.command_list import check_commands
from runebus.host import deployment, services
from runebus.host.services import BrokenService
from tests.support.processes import RUNEBUS, runebus, until_ready

PRELUDE = """
from pathlib import Path
from runebus.extension import *
from runebus_domain.kernel import Command, ContentFolder, Event

class Tap(Command, frozen=True): pass
class Tapped(Event, frozen=True): pass

def aggregate(kind):
    rules = dict(decide=lambda *_: [Tapped()], evolve=lambda count, _: count + 1)
    return Aggregate(AggregateDecider(kind=kind, initial=0, commands=[Tap], events=[Tapped], **rules))

def hello():
    "Say hello."
    print("hello")

FOLDER = ContentFolder(dict, Path(__file__).parent)
HELLO = f"{__name__}:hello"
"""


def forget_services():
    for cached in (services.service_entry_points, services.load_service, deployment._deployment):
        cached.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """For this process, and for those that it starts."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def install(source, name="x"):
        module = f"service_{os.urandom(4).hex()}"
        (site / f"{module}.py").write_text(f"{PRELUDE}\nSERVICE = {source}\n")
        (metadata := site / f"{module}-1.dist-info").mkdir()
        (metadata / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(f"[runebus.services]\n{name} = {module}:SERVICE\n")
        forget_services()

    yield install
    forget_services()


def start(without=()):
    """What `up` does with the services before it runs them."""
    found = deployment.find_deployment(without)
    check_commands(found.services.values())
    found.bundled.read_all()
    return found


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "failed to load from service_.*ZeroDivisionError"),
        ("(", "failed to load from service_.*SyntaxError"),
        ("object()", "is a object at .* not a Service"),
        ("Service('y')", "calls itself 'y'"),
        ("Service('x', requires='ledger')", "needs a list of str in `requires`"),
        ("Service('x', aggregates=[Aggregate(7)])", "isn't a decider"),
        ("Service('x', aggregates=[aggregate('Big Kind')])", "has the kind 'Big Kind'"),
        ("Service('x', content=[FOLDER])", "needs a ContentFolder for each name"),
        ("Service('x', checks=[7])", "needs a list in `checks`"),
        ("Service('x', commands=hello)", "needs the name of its command"),
        ("Service('x', hooks=HELLO)", "needs CommandHooks"),
        ("Service('x', commands='nowhere:app')", "has a command that fails to load from nowhere:app"),
        ("Service('x', commands=f'{__name__}:HELLO')", "neither a function nor an App"),
        ("Service('x', hooks=CommandHooks(demo='nowhere:go'))", "has a hook that fails to load"),
        ("Service('x', adapt=lambda names: 1 / 0)", "failed in `adapt`"),
        ("Service('x', adapt=lambda names: None)", "needs `adapt` to return a Service"),
        ("Service('x', requires=['bank'])", "requires bank, which isn't installed"),
        ("Service('x', reactors=[Reactor('vault', list)])", "follows the kind vault, which no service has"),
        ("Service('x', aggregates=[aggregate('wallet')])", "clashes with ledger: .* the kind wallet"),
        ("Service('x', aggregates=[aggregate('player')])", "clashes with Runebus: .* the kind player"),
        ("Service('x', content={'ledger': FOLDER})", "clashes with ledger: .* the content ledger"),
        ("Service('x', content={'tcg': FOLDER})", "clashes with match: .* the content tcg"),
        ("Service('x', commands={'shop': HELLO})", "clashes with gacha: .* the command shop"),
        ("Service('x', commands={'audit': HELLO})", "clashes with Runebus: .* the command audit"),
        (
            "Service('x', hooks=CommandHooks(workloads={'bus': HELLO}))",
            "clashes with Runebus: .* workload bus",
        ),
        (
            "Service('x', reactors=[Reactor('match', list, name='leaderboards')])",
            "clashes with matchmaking: .* the reactor or watch leaderboards",
        ),
    ],
)
def test_an_unsound_service_is_refused_by_name_unless_it_is_left_out(install, source, cause):
    install(source)
    with pytest.raises(BrokenService, match=f"^the service x .*{cause}.*--without x$"):
        start()
    assert "x" not in start(without=["x"]).names


@pytest.mark.parametrize("name", ["match", "gateway"])
def test_a_service_cannot_take_a_name_of_the_cores(install, name):
    install(f"Service({name!r})", name)
    with pytest.raises(BrokenService, match=f"both have the name {name}"):
        start()


def test_in_a_clash_it_is_never_the_bundled_service_that_is_refused(install):
    install("Service('aaa', aggregates=[aggregate('album')])", "aaa")
    with pytest.raises(BrokenService, match=r"^the service aaa clashes with gacha"):
        start()


def test_a_service_that_is_installed_twice_is_refused(install):
    install("Service('x')")
    install("Service('x')")
    with pytest.raises(BrokenService, match="the service x is installed twice, as service_"):
        start()


def test_a_service_is_refused_when_what_it_requires_is_left_out():
    with pytest.raises(BrokenService, match="the service gacha requires ledger"):
        start(without=["ledger"])


def test_a_broken_service_stops_the_server_but_neither_help_nor_a_backup(install, url, tmp_path):
    install("1 / 0")
    install("Service('y', commands='nowhere:app')", "y")
    install("Service('z', commands=HELLO)", "z")
    up = ("up", "--redis", url, "--port", 0)

    shown = runebus("--help")
    assert "Say hello." in shown.stdout
    assert "the service x failed to load" in shown.stderr
    assert "the service y has a command that fails to load" in shown.stderr
    assert runebus("z").stdout == "hello\n"
    assert "the service x failed to load" in runebus(*up, status=1).stderr
    assert "the service y has a command" in runebus(*up, "--without", "x", status=1).stderr
    with until_ready(
        *RUNEBUS, "serve", "z", "ledger", "--redis", url, "--without", "x", "--without", "y"
    ) as server:
        assert "services=z,ledger " in server.ready
    runebus("backup", tmp_path / "backup", "--redis", url)


@pytest.mark.long
def test_a_service_with_only_a_name_runs(install, url):
    install("Service(name='x')")
    with until_ready(*RUNEBUS, "up", "--redis", url, "--port", 0) as server:
        assert ",x," in server.ready
        runebus("status", "--check", "--redis", url)
        runebus("audit", "--redis", url)
