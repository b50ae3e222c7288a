import asyncio

import pytest

from runebus.features.matchmaking.profiles import read_history
from runebus.matches.reader import MatchReader
from runebus_contracts.match import Resign
from runebus_contracts.matchmaking import AcceptInvitation, Invite, JoinQueue, PlayBot, Rematch
from tests.matchmaking.live import ANN, BOB, CAT, GAMES
from tests.support.store import store_on
from tests.support.waiting import eventually


async def created(live, match):
    return (await MatchReader(live.redis, GAMES).step_at(match, 1)).state.created


async def test_two_players_queue_play_and_agree_to_a_rematch_with_the_seats_swapped(live):
    await asyncio.gather(*(live.ask(player, JoinQueue("army")) for player in (ANN, BOB)))
    first = await live.seated(ANN)
    opening = await created(live, first.match)
    assert (set(opening.seats), opening.mode, opening.rated) == ({ANN, BOB}, "casual", False)
    assert (opening.undo, opening.turn_seconds) == (False, 90)

    await live.client.send(first.match, Resign(), actor=BOB)
    await live.finished(BOB, first.match)
    await live.ask(BOB, Rematch())
    await live.until(ANN, lambda ann: first.match in ann.recent and ann.recent[first.match].rematch_wanted_by)
    await live.ask(ANN, Rematch())
    second = await live.seated(ANN)

    assert (second.seats, second.terms.mode) == (first.seats[::-1], "private")
    assert (await read_history(store_on(live.redis), ANN)).matches[0].result.outcome == "win"
    await live.until(ANN, lambda ann: ann.earned == {"first_win": first.match})
    await live.audit_passes()


async def test_an_invitation_seats_its_host_a_guest_and_a_bot_and_then_nobody_else(live):
    invite = Invite("elementar", seats=3, bots=("random",), setup={"random_events": False})
    code = (await live.ask(ANN, invite)).events[0]["code"]
    await live.ask(BOB, AcceptInvitation(code.upper()))
    seating = await live.seated(BOB)
    assert seating.seats == (ANN, BOB, "bot.random.2")

    for typed, refusal in ((code, "invitation_full"), ("a" * 10, "unknown_invitation")):
        await live.ask(CAT, AcceptInvitation(typed))
        assert (await live.until(CAT, lambda cat: cat.closed)).code == refusal


@pytest.mark.long
async def test_a_bot_plays_its_turn_after_a_restart_and_leaves_a_shared_step_to_the_player(idle):
    async def version_is(match, version):
        async def is_so():
            return len(await idle.client.read(match)) >= version

        await eventually(is_so)

    async with idle.running("match"):
        async with idle.running("matchmaking"):
            await idle.ask(ANN, PlayBot("army"))
            match = (await idle.seated(ANN)).match
        await idle.client.send(match, {"type": "recruit", "random": True}, actor=ANN)
        async with idle.running("matchmaking"):
            await version_is(match, 3)
            for command in ("step", "undo", "play_out"):
                assert (await idle.client.send(match, {"type": command}, actor=ANN)).ok
            await idle.finished(ANN, match)

    by_bot = [record for record in await idle.client.read(match) if record.actor == "bot.general.1"]
    assert [(record.id, record.command["type"]) for record in by_bot] == [("bots:2", "recruit")]


async def test_a_lone_player_gets_a_bot_and_a_match_that_they_abandon_ends_by_itself(live):
    await live.set_terms(queue={"bot_after_seconds": 0}, turn_seconds={"casual": 1})
    await live.ask(ANN, JoinQueue("tcg"))
    seating = await live.seated(ANN)
    await live.finished(ANN, seating.match)

    result = (await read_history(store_on(live.redis), ANN)).matches[0].result
    assert (seating.seats, result.outcome, result.reason) == ((ANN, "bot.duellist.1"), "loss", "timeout")
    assert (result.runes, result.trophies, (await live.wallet(ANN)).opened) == (0, 0, False)
