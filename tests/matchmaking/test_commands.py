import asyncio
import json
import subprocess
from functools import partial

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus_contracts import keys
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_contracts.pots import Pot
from tests.matchmaking.live import ANN, BOB
from tests.matchmaking.test_pots import GEMS
from tests.support.processes import RUNEBUS, json_lines, runebus
from tests.support.waiting import wait_until


@pytest.fixture
def cli(url):
    return lambda *arguments, **options: runebus(*arguments, "--redis", url, **options).stdout


@pytest.fixture
def waiting(url):
    """Starts a command that waits for a match."""
    started = []

    def start(*arguments):
        command = [*RUNEBUS, "queue", *arguments, "--json", "--redis", url]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.long
def test_the_demos_duel_is_paid_shown_voided_and_followed_by_a_rematch_that_is_aborted(cli, waiting):
    shown = cli("demo")
    assert "and no differences." in shown
    assert "Runes in escrow: 0\n" in shown
    winner, loser = (each["player"] for each in json.loads(cli("leaderboard", "tcg", "--json"))["placings"])
    result = json.loads(cli("history", winner, "--json"))["matches"][0]["result"]
    assert result["stake"] == 900

    voided = json.loads(cli("void", result["match"], "--why", "a test", "--by", "eve", "--json"))
    (change,) = (each for each in voided["players"] if each["player"] == winner)
    assert (change["runes"], change["trophies"]) == (-result["runes"] - result["loot"], -result["trophies"])

    other = waiting("rematch", loser)
    match = json.loads(cli("queue", "rematch", winner, "--json"))["match"]
    assert json.loads(other.stdout.readline())["match"] == match
    assert f"Playing {match} (tcg, private)" in cli("profile", winner)
    assert cli("abort", match, "--why", "a test", "--by", "eve") == f"{match} is aborted.\n"


@pytest.mark.long
def test_a_guest_accepts_the_code_that_the_host_prints(cli, waiting):
    host = waiting("invite", ANN, "army", "--setup", "formation=wall")
    code = json.loads(host.stdout.readline())["code"]
    assert f"{ANN} v {BOB}" in cli("queue", "accept", BOB, code)
    assert json.loads(host.stdout.readline())["terms"]["setup"] == {"formation": "wall"}


def test_a_waiting_player_is_listed_and_their_ticket_can_be_cancelled(cli, waiting):
    assert "may join" in cli("queue", "confirm", ANN, "--by", "eve")
    cli("shop", "starter", ANN)
    player = waiting("join", ANN, "tcg", "--ladder", "--bid", "900")
    lengths = partial(cli, "queue", "list", "--json")
    assert wait_until(lambda: json_lines(lengths())[0])[0]["waiting"] == 1
    cli("queue", "cancel", ANN)
    assert player.wait(60) == 1


def test_a_match_against_the_servers_bot_is_played_in_the_terminal(cli):
    assert "bot.general.1 wins (resignation)" in cli(
        "queue", "bot", ANN, "army", "--play", stdin="resign\ny\n"
    )


def test_the_terminal_tells_a_leaver_of_no_contest_and_of_their_wait(cli, waiting):
    waiting("join", BOB, "army", "--ladder")
    said = cli("queue", "join", ANN, "army", "--ladder", "--play", stdin="resign\ny\n")
    for words in ("No contest", "nothing gained or lost", "can join a ladder again in"):
        assert words in said


def test_a_party_is_made_joined_and_told_why_it_cannot_queue(cli, url):
    code = json.loads(cli("party", "create", ANN, "--json"))["code"]
    assert [line.split() for line in cli("party", "join", BOB, code).splitlines()[-2:]] == [
        [ANN, "leader"],
        [BOB],
    ]
    refused = subprocess.run(
        [*RUNEBUS, "queue", "join", ANN, "army", "--party", "--redis", url], capture_output=True, text=True
    )
    assert (refused.returncode, "army has no teams" in refused.stderr) == (1, True)


async def test_a_pot_is_in_the_analysts_table_and_a_void_tells_what_it_put_back(live, cli):
    digest = await ContentStore(live.redis).put(msgspec.json.encode(GEMS))
    await live.redis.hset(keys.CURRENT_CONTENT, "ledger", digest)
    start = StartMatch("army", (ANN, BOB), pot=Pot(100, "gems", rake=5))
    assert (await live.client.send("pairing.0.mm-x", start, actor="operator.eve")).ok
    match = (await live.seated(BOB)).match
    assert (await live.client.send(match, {"type": "resign"}, actor=BOB)).ok
    await live.finished(ANN, match)
    await live.audit_passes()
    told = await asyncio.to_thread(cli, "void", match, "--why", "a test", "--by", "eve")
    changes = [line.split()[-2:] for line in told.splitlines() if "player." in line]
    assert changes == [["-90", "gems"], ["+100", "gems"]]
    last = (await asyncio.to_thread(cli, "replay", match)).splitlines()[-1]
    assert last.startswith("This match was voided by operator.eve, ")
    assert last.endswith(": a test")
    query = "SELECT player, currency, fee, won FROM pot_seats ORDER BY player"
    rows = json.loads(await asyncio.to_thread(cli, "sql", query, "--json"))
    assert [tuple(row.values()) for row in rows] == [(ANN, "gems", 100, 190), (BOB, "gems", 100, 0)]
