"""The second half of `runebus demo`: two new players go from the starter pack to a paid duel."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from functools import partial

from runebus.bus.job import Bus
from runebus.cli.output.printing import progress_bar, say, say_table
from runebus.client import Refused
from runebus.errors import RunebusError
from runebus.features.gacha.commands.shopper import Shopper
from runebus.features.matchmaking.commands.lobby import Lobby, gains, open_lobby, profile_view
from runebus.features.matchmaking.profiles import profile_stream, read_history
from runebus.host.deployment import find_deployment
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from runebus.operations.audit import audit
from runebus_contracts import gacha
from runebus_contracts.match import AbortMatch
from runebus_contracts.matchmaking import ConfirmAccount, JoinQueue, TicketMatched
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.narration import verdict
from runebus_domain.kernel.reaction import events_in
from runebus_domain.kernel.text import Span

GAME = "tcg"
BANNER = "standard"
DECK = "demo"
BIDS = (800, 1_000)
OPERATOR = "operator.demo"


def heading(text: str) -> None:
    say([Span(f"\n{text}", "bold underline")])


async def ladder_tour(bus: Bus, seed: str | None) -> tuple[str, str]:
    """Returns the duel, and the player who came first."""
    players = [f"player.0.{secrets.token_hex(4)}" for _ in BIDS]
    async with AsyncExitStack() as stack:
        lobby = await stack.enter_async_context(open_lobby(bus))
        counters = [Shopper(bus, player, stack) for player in players]
        heading("Two new players take the starter pack, pull, and build their decks")
        for counter in counters:
            await _build_deck(counter)
        heading(f"They queue for the {GAME} ladder, and duel for runes")
        seated = await _queue(lobby, players)
        say(f"Paired as {seated.match}, with {seated.stake:,} runes held in each wallet.")
        ranks = await _duel(lobby, seated.match, seed)
        await lobby.settled(seated.match)
        heading("They are paid")
        say_table(
            ("Player", "Result", "Change", "Balance", "Arena"), [await _row(bus, each) for each in counters]
        )
    await _audit(bus)
    return seated.match, seated.seats[ranks.index(1)]


async def _build_deck(counter: Shopper) -> None:
    await counter.send(gacha.TakeStarterPack())
    pulled = next(
        events_in(await counter.order(gacha.Pull(BANNER, secrets.token_hex(4))), gacha.PullDelivered)
    )
    stock, entries = await counter.stock(), (await counter.album()).decks[gacha.STARTER_DECK]
    await counter.send(gacha.SaveDeck(DECK, entries))
    for card in {drawn.card for drawn in pulled.cards} - {entry.card for entry in entries}:
        choices = {name: options[0] for name, options in stock.cards[card].choices.items()}
        larger = (*entries, gacha.DeckEntry(card, 1, choices))
        try:
            await counter.send(gacha.SaveDeck(DECK, larger))
        except Refused:
            continue  # The album knows which cards a deck may take.
        entries = larger
    size = sum(each.copies for each in entries)
    names = ", ".join(f"{stock.name(drawn.card)} ({drawn.rarity})" for drawn in pulled.cards)
    say([Span(counter.player, "cyan"), f" pulls {names},"])
    say(f"  saves a deck of {size} cards, and has {await _runes(counter)} runes.")


async def _queue(lobby: Lobby, players: list[str]) -> TicketMatched:
    tickets = []
    for player, bid in zip(players, BIDS, strict=True):
        await lobby.send(profile_stream(player), ConfirmAccount(), OPERATOR)
        say([Span(player, "cyan"), f" bids {bid:,} runes, and agrees to at most {max(BIDS):,}."])
        tickets.append(await lobby.ask(player, JoinQueue(GAME, "ladder", None, DECK, bid, max(BIDS))))
    waits = [asyncio.ensure_future(lobby.seat_for(ticket)) for ticket in tickets]
    try:
        seated = await next(asyncio.as_completed(waits))
        if set(seated.seats) != set(players):
            await lobby.send(seated.match, AbortMatch("the opponent was a demo"), OPERATOR)
            raise RunebusError(
                f"somebody else is in the {GAME} ladder's queue; try another store with --data"
            )
        await asyncio.gather(*waits)
    finally:
        for wait in waits:
            wait.cancel()
        await asyncio.gather(*waits, return_exceptions=True)
    return seated


async def _duel(lobby: Lobby, match: str, seed: str | None) -> tuple[int, ...]:
    live = await LiveMatch.open(lobby.client, MatchReader(lobby.redis), match)
    bot = next(iter(bots_of(live.game)))
    with progress_bar() as bar:
        task = bar.add_task("Commands", total=None)
        while (finished := live.match.finished) is None:
            seat = live.waiting[0]
            await lobby.send(match, live.bot_move(seat, bot, seed), live.match.created.seats[seat])
            await live.catch_up()
            bar.advance(task)
    outcome = verdict(finished.ranks, finished.reason, live.match.created.seats)
    say(f"{outcome}, after {live.step.record.version} commands, which the bot {bot} chose for both.")
    return finished.ranks


async def _runes(counter: Shopper) -> str:
    return f"{(await counter.wallet())[0].available:,}"


async def _row(bus: Bus, counter: Shopper) -> tuple[str, ...]:
    result = (await read_history(find_deployment().store(bus), counter.player)).matches[0].result
    arena = (await profile_view(bus, counter.player)).standings[GAME].arena
    return counter.player, result.outcome, gains(result), await _runes(counter), arena.name if arena else ""


async def _audit(bus: Bus) -> None:
    heading("The audit decides every stored command again, and balances the books")
    services = list(find_deployment().services.values())
    with progress_bar() as bar:
        update = partial(bar.update, bar.add_task("Auditing streams", total=None))
        report = await audit(
            bus.redis,
            [decider for service in services for decider in service.deciders],
            lambda done, total: update(completed=done, total=total),
            checks=[check() for service in services for check in service.checks],
            whole_store=True,
        )
    if report.difference_count:
        raise RunebusError(
            f"the audit finds {report.difference_count:,} differences; `runebus audit` lists them"
        )
    in_escrow = report.figures["runes_in_escrow"]
    say(f"It passes: {report.redecided:,} commands, no differences, and {in_escrow:,} runes left in escrow.")
