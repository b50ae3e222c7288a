"""A stranger's service behind the gateway. It is the example of docs/services/gateway.md."""

import asyncio
import importlib
import json
import os
import re
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import replace

import jsonschema
import pytest
from litestar import Response, get, post, route

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.contract_files.openapi import openapi
from runebus.extension import ANYONE, OWNER, Aggregate, SeenBy, SendCommand, Service
from runebus.gateway.http.app import http_app
from runebus.host.checks import check_services
from runebus.host.deployment import Deployment, find_deployment
from runebus.host.running import hosting
from runebus.host.services import BrokenService
from runebus_contracts.players import stream_of
from runebus_domain.ledger import current_terms
from tests.support.gateway import bearer, code, gateway_on, http_client, new_login, talking
from tests.support.jobs import jobs_of
from tests.support.processes import ROOT, RUNEBUS

JOIN, LEAVE = {"type": "join"}, {"type": "leave"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The example's modules."""
    folder = tmp_path_factory.mktemp("clubs")
    page = (ROOT / "docs/services/gateway.md").read_text()
    for name, source in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.DOTALL):
        (folder / name).write_text(source)
    return folder


@pytest.fixture
def clubs(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    return importlib.import_module("clubs")


@pytest.fixture
def running(url, redis, clubs):
    @asynccontextmanager
    async def run(players=clubs.PLAYERS, **fields):
        service = replace(clubs.SERVICE, aggregates=[Aggregate(clubs.CLUB, players=players)])
        bus = Bus(url, redis, BusSettings())
        async with (
            hosting(bus, jobs_of(service, bus)),
            gateway_on(url, redis, [replace(service, **fields)]) as gateway,
            http_client(gateway) as http,
        ):
            yield gateway, http

    return run


def subscribe(talk, stream, **more):
    return talk.ask("subscribe", subscription=1, stream=stream, include=["view"], **more)


async def test_a_member_gets_updates_until_they_leave(running, ann, bob):
    async with running() as (gateway, http), talking(gateway, ann) as anns, talking(gateway, bob) as bobs:
        club = (await anns.send("club", JOIN))["stream"]
        assert code(await subscribe(bobs, club)) == "forbidden"
        assert code(await bobs.send(club, JOIN)) == "ok"
        for talk in (anns, bobs):
            assert (await subscribe(talk, club))["type"] == "subscribed"
            assert (await talk.hear())["view"] == {"members": [ann.account.actor, bob.account.actor]}
        await bobs.say("send", id="bye", stream=club, command=LEAVE)
        told = await bobs.until(type="outcome")
        assert [(each["type"], code(each)) for each in told] == [("problem", "forbidden"), ("outcome", "ok")]
        assert (await anns.hear())["events"] == [{"type": "left", "player": bob.account.actor}]
        await anns.send(club, LEAVE)
        assert await bobs.is_quiet()
        assert code(await subscribe(bobs, club, after=0)) == "forbidden"
        for path in (f"/v1/streams/{club}", f"/v1/streams/{club}/updates", f"/v1/clubs/{club}/names"):
            assert code(await http.get(path, headers=bearer(bob))) == "forbidden"


async def test_a_member_who_leaves_while_catching_up_gets_nothing_from_after(running, ann, bob):
    async with running() as (gateway, _), talking(gateway, ann) as anns, talking(gateway, bob) as bobs:
        club = (await anns.send("club", JOIN))["stream"]
        await bobs.send(club, JOIN)
        async with talking(gateway, bob) as slow:
            caught_up, wait_for_room = asyncio.Event(), type(slow.session.outbox).room

            async def room(outbox):
                await caught_up.wait()
                await wait_for_room(outbox)

            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(type(slow.session.outbox), "room", room)
                await subscribe(slow, club, after=0)
                await bobs.send(club, LEAVE)
                caught_up.set()
                told = await slow.until(type="problem")
        assert [each.get("version") for each in told] == [1, 2, None]


async def test_founding_again_under_one_id_makes_one_stream(running, ann, bob):
    async with running() as (gateway, _), talking(gateway, ann) as anns, talking(gateway, bob) as bobs:
        first, again, other = [await talk.send("club", JOIN, id="new") for talk in (anns, anns, bobs)]
        assert (again["stream"], again["version"]) == (first["stream"], 1)
        assert other["stream"] != first["stream"]
        assert code(await subscribe(anns, "club")) == "bad_request"


async def test_a_kind_without_players_is_for_operators_alone(running, ann, operator):
    async with running(None) as (gateway, http), talking(gateway, ann) as talk:
        body = {"id": "one", "stream": "club", "command": JOIN}
        outcome = (await http.post("/v1/operator/commands", json=body, headers=bearer(operator))).json()
        assert outcome["version"] == 1
        assert code(await talk.send(outcome["stream"], JOIN)) == "forbidden"
        assert code(await subscribe(talk, outcome["stream"])) == "forbidden"


async def test_nothing_shows_unless_the_service_says_so(running, ann, bob):
    async with running(SeenBy(ANYONE)) as (gateway, http), talking(gateway, ann) as talk:
        club = (await talk.send("club", JOIN))["stream"]
        page = await http.get(f"/v1/streams/{club}/updates?include=view", headers=bearer(bob))
        assert [(each["events"], each.get("view")) for each in page.json()["updates"]] == [([], None)]


async def test_an_owners_view_gets_the_content_and_the_time(running, ann, bob):
    def view(club, context):
        return [context.stream, current_terms(context.sources).starting_runes, context.now]

    async with running(SeenBy(OWNER, view)) as (gateway, http), talking(gateway, ann) as talk:
        own, before = stream_of(ann.account.actor, "club"), time.time()
        assert talk.welcome["streams"]["club"] == (await talk.send("club", JOIN))["stream"] == own
        stream, runes, now = (await http.get("/v1/streams/club", headers=bearer(ann))).json()["view"]
        wallet = (await http.get("/v1/streams/wallet", headers=bearer(ann))).json()["view"]
        assert (stream, runes) == (own, wallet["balance"])
        assert before - 1 < now / 1000 < time.time() + 1
        assert code(await talk.send(stream_of(bob.account.actor, "club"), JOIN)) == "forbidden"
        assert code(await http.get(f"/v1/streams/{own}", headers=bearer(bob))) == "forbidden"


async def test_a_name_is_announced_before_a_command_that_needs_it(running, clubs, ann):
    """No worker follows the accounts here, so only the gateway can have sent the announcement."""

    def accounts(heard):
        yield SendCommand(stream_of(heard.actor, "club"), JOIN, "named", heard.actor)

    players = SeenBy(OWNER, needs_name=lambda command: isinstance(command, clubs.Leave))
    async with running(players, accounts=accounts) as (gateway, _):
        named = await gateway.logins.begin(await gateway.logins.directory.for_external_id("cy", "Cyrus"))
        for login, answer in ((ann, "no_member"), (named, "ok")):
            async with talking(gateway, login) as talk:
                assert code(await talk.send("club", LEAVE)) == answer


async def test_a_route_reads_a_stream_as_its_caller_may(running, operator):
    async with running() as (gateway, http):
        cy = await gateway.logins.begin(await gateway.logins.directory.for_external_id("cy", "Cyrus"))
        async with talking(gateway, cy) as talk:
            path = f"/v1/clubs/{(await talk.send('club', JOIN))['stream']}/names"
        for login in (cy, operator):
            assert (await http.get(path, headers=bearer(login))).json() == {cy.account.actor: "Cyrus"}
        assert code(await http.get(path, headers=bearer(await new_login(gateway)))) == "forbidden"
        assert (await http.get(path)).status_code == 401
        wallet = stream_of(cy.account.actor, "wallet")
        assert code(await http.get(f"/v1/clubs/{wallet}/names", headers=bearer(cy))) == "not_found"


async def list_games() -> Response[list[int]]:
    return Response([])


async def unannotated(request):
    pass


ROUTES = []


def with_routes(monkeypatch, routes, name=f"{__name__}:ROUTES"):
    monkeypatch.setattr(sys.modules[__name__], "ROUTES", routes)
    return Deployment([*find_deployment().services.values(), Service("mine", routes=name)])


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ([get("/v1/games")(list_games)], "clashes with Runebus: both have the route GET /v1/games"),
        ([get("/v1/socket")(list_games)], "clashes with Runebus"),
        ([get("/v1/leaderboards/{other:int}")(list_games)], "clashes with matchmaking"),
        ([get("/v1/mine", access="players")(list_games)], "whose access is 'players'"),
        ([get("/v1/mine", access="static")(list_games)], "whose access is 'static'"),
        ([get("/console/mine")(list_games)], "doesn't begin with /v1/"),
        ([route("/v1/mine", http_method="OPTIONS")(list_games)], "answers OPTIONS"),
        ([get("/v1/mine")(unannotated)], "can't be served"),
        ([list_games], "needs a list of"),
    ],
)
def test_routes_that_are_malformed_or_clash_are_refused_by_name(monkeypatch, routes, cause):
    with pytest.raises(BrokenService, match=f"the service mine .*{cause}"):
        http_app(with_routes(monkeypatch, routes))


def test_routes_that_fail_to_load_are_refused_by_name(monkeypatch):
    with pytest.raises(BrokenService, match=r"mine failed to load its routes from gone:ROUTES: ModuleNot"):
        http_app(with_routes(monkeypatch, [], "gone:ROUTES"))


@pytest.mark.parametrize("players", [OWNER, SeenBy("owner"), SeenBy(OWNER, view={})])
def test_a_malformed_opening_is_refused_by_name(clubs, players):
    with pytest.raises(BrokenService, match="mine opens the kind club to players, but"):
        check_services([Service("mine", aggregates=[Aggregate(clubs.CLUB, players=players)])], ())


def test_a_function_named_like_one_of_ours_takes_no_name_from_it(monkeypatch):
    document = openapi(with_routes(monkeypatch, [post("/v1/games")(list_games)]), "1")
    ours, theirs = (document["paths"]["/v1/games"][method] for method in ("get", "post"))
    assert ours["operationId"] == "list_games" != theirs["operationId"]
    assert theirs["x-access"] == "operator"
    assert theirs["responses"]["201"]["content"]["application/json"]["schema"]["type"] == "array"


@pytest.mark.long
def test_an_installed_service_is_in_a_studios_contracts_and_not_in_ours(folder, tmp_path):
    metadata = tmp_path / "clubs-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: clubs\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[runebus.services]\nclubs = clubs:SERVICE\n")
    # There is no Node on this PATH.
    environment = {**os.environ, "PYTHONPATH": f"{folder}:{tmp_path}", "PATH": str(tmp_path)}
    for arguments in ([tmp_path], ["--check", ROOT]):
        subprocess.run([*RUNEBUS, "contracts", *arguments], env=environment, check=True)

    def written(name):
        return json.loads((tmp_path / f"contracts/{name}.json").read_text())

    assert written("openapi")["paths"]["/v1/clubs/{stream}/names"]["get"]["x-access"] == "player"
    assert set(written("schemas/club.events")["$defs"]) == {"Joined", "Left"}
    bus = written("asyncapi")
    payload = bus["channels"]["commands"]["messages"]["receiveCommand.club"]["payload"]
    validator = jsonschema.Draft7Validator({**payload, "components": bus["components"]})
    envelope = {"id": "one", "stream": "club.0.a", "actor": "player.0.a"}
    assert validator.is_valid({**envelope, "command": JOIN})
    assert not validator.is_valid({**envelope, "command": {"type": "claim_daily"}})


def test_finding_the_services_imports_no_web_framework():
    script = (
        "import sys, runebus.host.deployment as d; d.find_deployment(); sys.exit('litestar' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
