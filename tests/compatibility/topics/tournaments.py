"""Tournaments with fees and prizes: finished, cancelled, running, and open for entries."""

import time

from tests.compatibility.command_line import cli
from tests.compatibility.stage import BY, WEEK, publish_with

TERMS = {
    "game": "elementar",
    "format": "knockout",
    "fee": 50,
    "currency": "gems",
    "rake": 10,
    "prizes": [{"items": {"golden_rune": 1}}],
    "turn_seconds": WEEK,
}
TABLES = {
    "tournament_standings": "tournament, player, rank, points, prize",
    "tournament_boards": "tournament, round, players, points, outcome",
}


async def live_through(stage):
    soon = {"starts_at": int(time.time() + 3_600) * 1000, "check_in_seconds": 3_595}
    series = {"every_seconds": WEEK, "editions": 2}
    finished = await _create(stage, "finished", format="swiss", rounds=2, break_seconds=1, **soon, **series)
    await _enter(stage, finished, "cat")
    await stage.event(finished, "check_in_opened")
    await stage.send(finished, "check_in", actor="cat")
    await _enter(stage, finished, "dan", "eve")
    await stage.send(finished, "start_tournament")
    for number in (1, 2):
        await _decide_board(stage, finished, round=number)
    await stage.event(finished, "tournament_finished")

    publish_with(stage.url, "inventory", {"items.toml": '[cup]\nname = "Cup"'})
    later = {"starts_at": int(time.time() + WEEK) * 1000, "prizes": [{"items": {"cup": 1}}]}
    cancelled = await _create(stage, "cancelled", **later, **series)
    await _enter(stage, cancelled, "cat", "dan")
    await stage.send(cancelled, "withdraw_entry", actor="dan")
    # Without its prize, the series can't go on.
    cli("content", "rollback", "inventory", *BY, "--redis", stage.url)
    await stage.operate("tournament", "cancel", cancelled, "--keep-series")
    await stage.event(cancelled, "next_edition_refused")
    dear = await _create(stage, "dear", fee=1_000_000)
    await stage.send(dear, "join_tournament", actor="dan")
    await stage.event(dear, "fee_declined")

    running = await _create(stage, "running", max_entrants=2)
    await _enter(stage, running, "cat", "dan")
    drawn = await stage.event(running, "board_began")
    await stage.send(drawn["match"], "match_offer_draw", actor="cat")
    agreed = len(await stage.client.read(running))
    await stage.send(drawn["match"], "match_accept_draw", actor="dan")
    replayed = await stage.event(running, "board_began", after=agreed)
    registering = await _create(stage, "registering", max_entrants=2)
    await _enter(stage, registering, "cat")
    return {
        "over": [finished, cancelled],
        "running": running,
        "match": replayed["match"],
        "registering": registering,
    }


def questions(cast, facts):
    return [
        *(("tournament", "show", each) for each in (*facts["over"], facts["running"], facts["registering"])),
        ("tournament", "list"),
    ]


async def carry_on(stage, facts):
    await stage.resign(facts["match"], "dan")
    await _enter(stage, facts["registering"], "dan")
    await stage.resign((await stage.event(facts["registering"], "board_began"))["match"], "dan")
    for tournament in (facts["running"], facts["registering"]):
        prize = await stage.event(tournament, "prize_awarded")
        assert prize["player"] == stage.cast["cat"]
        await stage.sees("cat", "wallet", "currency_credited", account=f"escrow:{tournament}")


async def _create(stage, token, **terms):
    return (await stage.send(f"tournament.0.{token}", "create_tournament", terms=TERMS | terms)).stream


async def _enter(stage, tournament, *names):
    for name in names:
        await stage.send(tournament, "join_tournament", actor=name)
        await stage.event(tournament, "entrant_joined", player=stage.cast[name])


async def _decide_board(stage, tournament, **which):
    board = await stage.event(tournament, "board_began", **which)
    loser = next(name for name, actor in stage.cast.items() if actor == board["players"][1])
    await stage.resign(board["match"], loser)
