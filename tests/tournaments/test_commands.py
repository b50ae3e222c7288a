"""The command line, the routes and the analysts' tables, against one `runebus up`."""

import json
import time

import httpx
import pytest

from runebus.client.gateway import GatewayClient
from runebus.errors import RunebusError
from runebus.features.tournaments.organising import read_prize, read_shares, read_span, read_start
from runebus.gateway.accounts.directory import Directory
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.bundles import Bundle, Names
from tests.support.browser import PASSWORD
from tests.support.gateway import bearer, gateway_process
from tests.support.processes import runebus
from tests.support.waiting import PATIENCE_SECONDS

NAMES = Names({"runes": "Runes"}, {"crown": "Crown", "gold": "Gold"}, {"gold": "Gold"})


def test_times_shares_and_prizes_are_read_as_people_type_them():
    assert [read_span(each, "it") for each in ("", "90s", " 15 Min ", "2 hours", "1w")] == [
        0,
        90,
        900,
        7200,
        604800,
    ]
    starts = ("Now", "full", "in 1m", "1970-01-01 00:02", "1970-01-01T01:02+01:00")
    assert [read_start(each, 5) for each in starts] == [0, None, 60_005, 120_000, 120_000]
    assert read_shares("50%, 30% 20") == (50, 30, 20)
    assert read_prize("Runes = 5, crown,packs.gold=2", NAMES) == Bundle(
        {"runes": 5}, {"crown": 1}, {"gold": 2}
    )


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda: read_span("15", "the pause"), "such as 30s"),
        (lambda: read_start("tomorrow", 0), "the start takes"),
        (lambda: read_start("1970-01-01", 5), "has passed"),
        (lambda: read_shares("50.5,49.5"), "whole percentages"),
        (lambda: read_prize("gold", NAMES), "write items.gold or packs.gold"),
        (lambda: read_prize("runes=1,000", NAMES), "is called 000"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, cause):
    with pytest.raises(RunebusError, match=cause):
        read()


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    with embedded_server(folder) as redis, gateway_process(redis, "--data", folder, command=["up"]) as up:
        up.redis = redis
        up.cli = lambda *words, **options: runebus(*words, "--redis", redis, "--data", folder, **options)
        yield up


async def operator_of(up):
    async with connect(up.redis) as redis:
        await Directory(redis).create(name := f"ada{time.monotonic_ns() % 10**6}", PASSWORD, "operator")
    async with GatewayClient(up.url) as client:
        return httpx.Client(base_url=up.url, headers=bearer(await client.log_in(name, PASSWORD)))


def eventually(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


async def test_bots_play_a_swiss_from_the_command_line_and_analysts_get_it(up):
    words = (
        "tournament create race --format swiss --rounds 2 --bots 3 --bot random --start now --setup goal=9"
    )
    stream = json.loads(up.cli(*words.split(), "--json").stdout)["id"]
    with await operator_of(up) as http:
        eventually(lambda: stream in http.get("/v1/tournaments?which=past").text)
        shown = json.loads(up.cli("tournament", "show", stream, "--json").stdout)
        assert http.get(f"/v1/operator/tournaments/{stream}").json() == shown
    assert shown["status"] == "finished"
    for pair, bye in shown["rounds"]:
        assert (len(pair["players"]), sorted(pair["points"]), pair["match"][:6]) == (2, [0, 1], "match.")
        assert (len(bye["players"]), bye["points"], bye["match"]) == (1, [1], None)
    assert sum(each["points"] for each in shown["standings"]) == 4

    query = """SELECT status, entrants, (SELECT count(*) FROM tournament_boards) AS boards,
        (SELECT sum(points) FROM tournament_standings) AS points,
        (SELECT count(*) FROM matches m WHERE m.tournament = t.tournament) AS matches FROM tournaments t"""
    wanted = {"status": "finished", "entrants": 3, "boards": 4, "points": 4, "matches": 2}
    eventually(lambda: json.loads(up.cli("sql", query, "--json").stdout) in (wanted, [wanted]))


async def test_an_operator_creates_and_cancels_over_http_and_a_guest_cannot_pay_to_enter(up):
    def act(name, subject="", **fields):
        body = {"id": name, "subject": subject, "reason": "rain", "fields": fields}
        return http.post(f"/v1/operator/actions/{name}", json=body).json()

    with await operator_of(up) as http:
        terms = {"game": "race", "format": "knockout", "fee": 10}
        (stream,) = {act("create_tournament", **terms)["data"]["id"] for _ in range(2)}
        async with GatewayClient(up.url) as guest, GatewayClient(up.url) as ann:
            await guest.join_as_guest()
            await ann.register("Ann", PASSWORD)
            for as_guest, code in ((False, "forbidden"), (True, "account_needed")):
                join = {"type": "join_tournament", "as_guest": as_guest}
                assert (await guest.send(stream, join)).error.code == code
        assert "Ann is entered" in up.cli("tournament", "join", stream, "Ann").stdout
        page = http.get(f"/v1/tournaments/{stream}").json()
        assert (page["tournament"]["pool"], list(page["names"].values())) == (10, ["Ann"])
        assert "needs 2 entrants" in act("start_tournament", stream)["error"]["message"]
        act("cancel_tournament", stream)
        ended = http.get(f"/v1/operator/tournaments/{stream}").json()
        assert (ended["status"], ended["pool"]) == ("cancelled", 0)
        (player,) = page["names"]
        (entry,) = eventually(lambda: act("export_player", player)["data"]["services"]["tournaments"])
        steps = [each["event"]["type"] for each in entry["history"]]
        assert (entry["tournament"], steps) == (stream, ["fee_requested", "entrant_joined", "fee_refunded"])
        for missing in ("tournament.0.none", "wallet.0.x"):
            assert http.get(f"/v1/tournaments/{missing}").status_code == 404
