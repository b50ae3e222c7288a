"""A fork's bots are played, and its players find it in their lobbies."""

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.features.matchmaking.playing import read_playing
from runebus.matches.service import match_service
from runebus.operations.audit import audit
from runebus_domain.kernel import opening
from tests.matchmaking.live import ANN, BOB, CAT, GAMES
from tests.support import relay
from tests.support.jobs import deployment_with
from tests.support.waiting import eventually

WITH_RELAY = {**GAMES, "relay": relay.GAME}
SEATS = ["bot.long.0", BOB, CAT, "bot.of-a-studio"]


async def differences(redis):
    return (await audit(redis, match_service(WITH_RELAY).deciders, grace_seconds=0)).differences


@pytest.mark.parametrize("is_reseated", [False, True])
async def test_a_bot_moves_in_a_fork_which_is_in_its_players_lobbies(idle, client, url, redis, is_reseated):
    store = deployment_with(WITH_RELAY).store(Bus(url, redis, BusSettings(), has_workers=False))

    async with idle.running("match", "matchmaking", games=WITH_RELAY):
        origin = await client.create_match("relay", [ANN, *SEATS[1:]] if is_reseated else SEATS)
        fork = await client.fork_match(origin, 1, seats=SEATS if is_reseated else None)
        (move,) = await eventually(lambda: client.read(fork, after=1))
        listed = {
            each.match: (each.fork, each.your_move) for each in (await read_playing(store, BOB)).matches
        }
        assert listed == {fork: (True, True), origin: (False, False)}
        await client.send(fork, {"type": "abort_match", "reason": "done"})
        assert [each.match for each in (await read_playing(store, BOB)).matches] == [origin]

    assert (move.actor, move.command["length"]) == ("bot.long.0", 2)
    assert await differences(redis) == []


async def test_a_fork_that_seated_no_bot_as_in_0_1_0_still_passes_the_audit(idle, client, monkeypatch):
    async with idle.running("match", games=WITH_RELAY):
        origin = await client.create_match("relay", SEATS)
        with monkeypatch.context() as earlier:
            earlier.setattr(opening, "bot_seated_as", lambda game, actor: None)
            (first,) = await client.read(await client.fork_match(origin, 1))

    assert "bots" not in first.events[0]
    assert await differences(idle.redis) == []
