import asyncio
import json

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.operations.audit import audit
from runebus_contracts.gacha import TakeStarterPack
from runebus_contracts.ledger import CorrectRunes
from runebus_contracts.match import MatchCreated, Resign
from runebus_contracts.matchmaking import SetAccountStatus
from runebus_contracts.matchmaking_pairing import VoidMatch
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_contracts.matchmaking_tickets import NEW_SKILL
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking.pairing.arranging import start_of
from tests.matchmaking.live import ANN, BOB
from tests.matchmaking.wager import Declare
from tests.support.gateway import bearer, code, gateway_on, http_client, new_login
from tests.support.processes import runebus

PAIRING, MATCH = "pairing.0.mm-final", "match.0.mm-final"


def start(world, *seats, game="wager", pairing=PAIRING, **options):
    assert world.send(pairing, StartMatch(game, seats, **options), "service.tournaments") is None
    world.run()
    return start_of(pairing, world.state(pairing))


def available(world):
    return [world.wallet(each).available for each in (ANN, BOB)]


@pytest.mark.parametrize("rated", [True, False])
def test_a_staked_match_is_held_listed_settled_and_voided(world, rated):
    assert start(world, BOB, ANN, rated=rated, stake=700).match == MATCH
    assert available(world) == [9_300, 9_300]
    assert [world.profile(each).playing[MATCH].seat for each in (ANN, BOB)] == [1, 0]

    world.send(MATCH, Declare(1), ANN)
    world.run()
    result = world.result(ANN)
    assert (result.outcome, result.runes, available(world)) == ("win", 700, [10_700, 9_300])
    assert (result.trophies > 0, result.skill != NEW_SKILL) == (rated, rated)
    assert not world.profile(ANN).playing

    assert world.send(PAIRING, VoidMatch("a test")) is None
    world.run()
    assert (available(world), world.profile(ANN).standing("wager").trophies) == ([10_000, 10_000], 0)


def test_skill_moves_from_where_each_player_stands_as_it_does_on_the_ladder(world):
    other = type(world)()
    for each in (world, other):
        each.duel(ANN, BOB)
    other.duel(BOB, ANN)
    start(world, ANN, BOB, rated=True)
    world.send(MATCH, Declare(1), BOB)
    world.run()
    assert (world.result(BOB).skill, world.result(BOB).stake) == (other.result(BOB).skill, 0)


def test_a_player_keeps_their_ticket_and_may_be_started_in_two_matches_at_once(world):
    world.join(ANN)
    for token in "ab":
        world.post(f"pairing.0.mm-{token}", StartMatch("wager", (ANN, BOB)), "operator.eve")
    world.run()
    assert (len(world.profile(ANN).playing), world.profile(ANN).open is None) == (2, False)


def test_bots_take_any_seats_or_all_of_them(world):
    start(world, "bot.random", ANN, "bot.random")
    (created,) = world.events(MATCH, MatchCreated)
    assert (created.seats, created.bots) == (
        ("bot.random.0", ANN, "bot.random.2"),
        ("random", None, "random"),
    )
    world.send(MATCH, Declare(1), ANN)
    only_bots = start(world, "bot.random", "bot.random", pairing="pairing.0.mm-bots")
    world.send(only_bots.match, Declare(0), "bot.random.0")
    world.run()
    assert (world.result(ANN).outcome, world.state(only_bots.pairing).step) == ("win", "settled")


def test_a_deck_is_copied_from_the_players_album(world):
    failed = start(world, ANN, BOB, game="tcg", decks={BOB: "starter"}, pairing="pairing.0.mm-early")
    assert (failed.match, failed.player) == (None, BOB)
    world.ask(BOB, TakeStarterPack(), "album")
    assert start(world, ANN, BOB, game="tcg", decks={BOB: "starter"}, stake=600).match == MATCH
    world.send(MATCH, Resign(), ANN)
    world.run()
    assert available(world)[0] == 9_400


@pytest.mark.parametrize(
    ("kind", "command", "code"),
    [
        ("wallet", CorrectRunes("debit", 9_900, "a test"), "insufficient_runes"),
        ("profile", SetAccountStatus("suspended"), "suspended"),
    ],
)
def test_a_failed_start_says_who_could_not_play_and_holds_nothing(world, kind, command, code):
    assert world.send(stream_of(BOB, kind), command) is None
    failed = start(world, ANN, BOB, stake=700)
    assert (failed.match, failed.error.code, failed.player) == (None, code, BOB)
    assert (world.matches(), len(world.wallet(ANN).holds), world.profile(ANN).playing) == ([], 0, {})


def test_a_start_that_a_service_never_answers_times_out(world):
    world.down.add("wallet")
    assert start(world, ANN, BOB, stake=700) is None
    world.wait(120)
    assert start_of(PAIRING, world.state(PAIRING)).error.code == "pairing_timed_out"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (StartMatch("chess", (ANN, BOB)), "unknown_game"),
        (StartMatch("wager", (ANN, ANN)), "bad_seats"),
        (StartMatch("tcg", (ANN, BOB, "bot.random")), "bad_seats"),
        (StartMatch("wager", (ANN, "operator.eve")), "bad_command"),
        (StartMatch("wager", (ANN, "bot.clever")), "unknown_bot"),
        (StartMatch("wager", (ANN, "bot.random"), stake=700), "bad_bid"),
        (StartMatch("wager", (ANN, BOB), stake=499), "bad_bid"),
        (StartMatch("elementar", (ANN, BOB), stake=700), "bad_bid"),
        (StartMatch("wager", (ANN, BOB), setup={"stake": 700}), "bad_setup"),
        (StartMatch("wager", (ANN, BOB), setup={"goal": 1}), "bad_setup"),
        (StartMatch("wager", (ANN, BOB), decks={ANN: "starter"}), "no_decks"),
    ],
)
def test_a_request_that_could_never_work_is_refused_at_once(world, command, code):
    assert world.send(PAIRING, command) == code


def test_only_a_server_may_start_a_match_and_only_on_a_new_pairing(world):
    command = StartMatch("wager", (ANN, BOB))
    assert world.send(PAIRING, command, ANN) == "forbidden"
    assert world.send("pairing.0.final", command) == "bad_command"
    assert [world.send(PAIRING, command) for _ in range(2)] == [None, "match_exists"]


async def test_the_route_and_the_command_start_one_match_however_often_they_are_repeated(url, redis):
    deployment, bus = find_deployment(), Bus(url, redis, BusSettings())
    jobs = [job for service in deployment.services.values() for job in jobs_of(service, bus, deployment)]
    async with hosting(bus, jobs), gateway_on(url, redis) as gateway, http_client(gateway) as http:
        ann, bob, operator = [await new_login(gateway, role) for role in ("player", "player", "operator")]
        seats = [bob.account.actor, ann.account.actor]

        def post(login=operator, **changes):
            body = {"id": "final", "game": "tcg", "seats": seats, "rated": True, "stake": 600}
            return http.post("/v1/operator/matches", json=body | changes, headers=bearer(login))

        started = (await post()).json()
        assert (await post()).json() == started
        facts = await http.get(f"/v1/streams/{started['match']}?include=view", headers=bearer(ann))
        assert (facts.json()["match"]["seats"], facts.json()["match"]["rated"]) == (seats, True)

        failed = (await post(id="rich", stake=50_000)).json()
        assert (failed["match"], failed["error"]["code"], failed["player"] in seats) == (
            None,
            "insufficient_runes",
            True,
        )
        refused = [
            await post(stake=700),
            await post(ann),
            await post(seats=[seats[0], "player.0.nobody"]),
            await post(stake="much"),
        ]
        assert list(map(code, refused)) == ["id_reused", "forbidden", "not_found", "bad_request"]

        arguments = (
            "start-match",
            "elementar",
            seats[0],
            "bot.random",
            "--id",
            "a",
            "--by",
            "eve",
            "--redis",
            url,
        )
        shown = await asyncio.to_thread(runebus, *arguments)
        again = await asyncio.to_thread(runebus, *arguments, "--json")
        assert json.loads(again.stdout)["match"] == shown.stdout.strip()
        assert await redis.zcard("rb:{match.0}:streams") == 2
        report = await audit(redis, deployment.deciders, checks=[check() for check in deployment.checks])
        assert (report.folded_only, report.differences) == (0, [])
