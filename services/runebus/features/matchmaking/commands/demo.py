"""Matchmaking's part of `runebus demo`: the new players queue for the ladder, and duel for runes."""

import asyncio

from runebus.extension import RunebusError, Store
from runebus.extension.cli import CliContext, say, say_table
from runebus.extension.hooks import Demo
from runebus.features.matchmaking.commands.results import gains
from runebus.features.matchmaking.commands.waiting import seat_for, settled
from runebus.features.matchmaking.profiles import profile_stream, profile_view, read_history
from runebus_contracts import gacha, ledger
from runebus_contracts.match import AbortMatch
from runebus_contracts.matchmaking import KIND, ConfirmAccount, JoinQueue, TicketMatched
from runebus_contracts.players import stream_of
from runebus_domain.kernel import Span

GAME = "tcg"
BIDS = (800, 1_000)
OPERATOR = "operator.demo"


async def duel(demo: Demo) -> None:
    context = demo.context
    demo.heading(f"Two players queue for the {GAME} ladder, and duel for runes")
    seated = await _queue(context, demo.players)
    say(f"Paired as {seated.match}, with {seated.stake:,} runes held in each wallet.")
    ranks = await demo.play_out(seated.match)
    await settled(context, seated.match)
    demo.heading("They are paid")
    rows = [await _row(context.store, player) for player in demo.players]
    say_table(("Player", "Result", "Change", "Balance", "Arena"), rows)
    winner = seated.seats[ranks.index(1)]
    demo.next_commands += [f"replay {seated.match}", f"profile {winner}", f"ledger statement {winner}"]


async def _queue(context: CliContext, players: list[str]) -> TicketMatched:
    tickets = []
    for player, bid in zip(players, BIDS, strict=True):
        await context.send(profile_stream(player), ConfirmAccount(), actor=OPERATOR)
        say([Span(player, "cyan"), f" bids {bid:,} runes, and agrees to at most {max(BIDS):,}."])
        deck = await context.store.latest(stream_of(player, gacha.KIND), gacha.DeckSaved)
        request = JoinQueue(GAME, "ladder", None, deck.name if deck else None, bid, max(BIDS))
        tickets.append(await context.send_to_player(player, KIND, request))
    waits = [asyncio.ensure_future(seat_for(context, ticket)) for ticket in tickets]
    try:
        seated = await next(asyncio.as_completed(waits))
        if set(seated.seats) != set(players):
            await context.send(seated.match, AbortMatch("the opponent was a demo"), actor=OPERATOR)
            raise RunebusError(
                f"somebody else is in the {GAME} ladder's queue; try another store with --data"
            )
        await asyncio.gather(*waits)
    finally:
        for wait in waits:
            wait.cancel()
        await asyncio.gather(*waits, return_exceptions=True)
    return seated


async def _row(store: Store, player: str) -> tuple[str, ...]:
    result = (await read_history(store, player)).matches[0].result
    arena = (await profile_view(store, player)).standings[GAME].arena
    entry: ledger.Movement | None = await store.latest(
        stream_of(player, ledger.KIND), ledger.RunesCredited, ledger.RunesDebited
    )
    balance = entry.balance if entry else 0
    return player, result.outcome, gains(result), f"{balance:,}", arena.name if arena else ""
