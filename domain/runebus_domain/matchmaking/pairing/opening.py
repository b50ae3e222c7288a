"""From claimed tickets to a match: decks, balances, the stake and its holds. Any of them may fail."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec

from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.match import TOO_LATE, Brought, CreateMatch
from runebus_contracts.matchmaking import ReturnTicket
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Event
from runebus_domain.kernel import AnyGame, Context
from runebus_domain.matchmaking.pairing.state import Pairing
from runebus_domain.matchmaking.profile.fair_play import why_too_poor
from runebus_domain.matchmaking.terms import current_terms, game_content

_OPPONENT_FAILED = Refusal(MatchmakingCode.OPPONENT_UNAVAILABLE, "an opponent couldn't start the match")
_PLAYER_FAILED = Refusal(MatchmakingCode.OPPONENT_UNAVAILABLE, "another player couldn't start the match")
_TIMED_OUT = Refusal(MatchmakingCode.PAIRING_TIMED_OUT, "the match couldn't be set up in time")


def deadline_from(context: Context) -> int:
    return context.at + current_terms(context.sources).pairing_seconds * 1000


def next_step(game: AnyGame, pairing: Pairing, context: Context) -> Event:
    """What follows a step that has all its answers."""
    decks = {ticket.player: ticket.deck for ticket in pairing.tickets if ticket.deck and game.collection}
    if pairing.step == "claiming" and decks:
        return messages.DecksRequested(game.name, decks)
    if (pot := pairing.terms.pot) is not None:
        if not pairing.has_fees:
            return messages.EntryFeeSet(pairing.players, pot.fee, pot.currency)
    elif pairing.arranged_stake is not None:
        if pairing.arranged_stake and pairing.step != "holding":
            return messages.StakeSet(pairing.players, pairing.arranged_stake)
    elif pairing.step in ("claiming", "copying") and pairing.terms.mode == "ladder" and game.stakes:
        return messages.BalancesRequested(pairing.players)
    if pairing.step == "reading":
        return _set_stake(game, pairing, context)
    return _request_match(game, pairing, context)


def stake_for(tickets: Sequence[Ticket], poorest: int, minimum: int, cap_percent: int) -> int:
    """The mean of the capped bids, raised to the minimum, and cut to the most that every ticket allows."""
    cap = poorest * cap_percent // 100
    mean = sum(min(ticket.bid, cap) for ticket in tickets) // len(tickets)
    return min(max(mean, minimum), *(ticket.max_stake for ticket in tickets))


def _set_stake(game: AnyGame, pairing: Pairing, context: Context) -> Event:
    assert game.stakes is not None
    content = game_content(game, context.sources)
    minimum = max(game.stakes.minimum(content), 1)
    faults: dict[str, Refusal] = {}
    for ticket in pairing.tickets:
        if refusal := why_too_poor(pairing.amounts[ticket.player], minimum):
            faults[ticket.player] = refusal
        elif ticket.max_stake < minimum:
            faults[ticket.player] = Refusal(MatchmakingCode.BAD_BID, f"the least stake is now {minimum:,}")
    if faults:
        return blame(pairing, faults, context)
    poorest = min(pairing.amounts.values())
    stake = stake_for(pairing.tickets, poorest, minimum, game.stakes.cap_percent(content))
    return messages.StakeSet(pairing.players, stake)


def _request_match(game: AnyGame, pairing: Pairing, context: Context) -> Event:
    terms = pairing.terms
    setup: dict[str, Any] = dict(terms.setup or {})
    if pairing.decks and game.collection:
        starter = game.collection.starter_deck(game_content(game, context.sources))
        setup["decks"] = msgspec.to_builtins([pairing.decks.get(seat, starter) for seat in pairing.seats])
    if pairing.stake:
        setup["stake"] = pairing.stake
    deadline = deadline_from(context)
    create = CreateMatch(
        game=game.name,
        seats=pairing.seats,
        setup=setup or None,
        rated=terms.mode == "ladder",
        undo=terms.undo,
        turn_seconds=terms.turn_seconds,
        bank=terms.bank,
        mode=terms.mode,
        pairing=context.stream,
        bots=terms.bots_by_seat() if terms.bots else (),
        start_by=deadline,
        min_turns=terms.min_turns or 0,
        brought=_brought(game, pairing, context) if pairing.brought else (),
    )
    return messages.MatchRequested(create, deadline)


def _brought(game: AnyGame, pairing: Pairing, context: Context) -> tuple[Brought, ...]:
    slots = set(game.slots)
    for stored in context.stored:
        if isinstance(stored, messages.MatchRequested):
            # `audit` may run with a game whose slots have changed since.
            slots = {slot for seat in stored.create.brought for slot in seat}
    by_seat = (pairing.brought.get(seat, {}) for seat in pairing.seats)
    brought = tuple({slot: item for slot, item in each.items() if slot in slots} for each in by_seat)
    return brought if any(brought) else ()


def time_out(pairing: Pairing, context: Context) -> Event:
    if pairing.step != "creating":
        return _fail(pairing, {}, "wait", _TIMED_OUT, context)
    # The match may exist, so the holds can't be released on a guess. This request can only be refused, and
    # its code tells: `match_exists`, or else `too_late`, as the first one would be from now on.
    return messages.MatchRequested(CreateMatch(pairing.terms.game, pairing.seats, start_by=0), None)


def blame(pairing: Pairing, faults: Mapping[str, Refusal], context: Context) -> Event:
    return _fail(
        pairing, faults, "wait", _PLAYER_FAILED if pairing.terms.teams else _OPPONENT_FAILED, context
    )


def refused(pairing: Pairing, fault: Refusal, context: Context) -> Event:
    """No match could be made. An invitation would only ask for the same one again."""
    is_queued = pairing.terms.mode in ("casual", "ladder")
    return _fail(pairing, {}, "retry" if is_queued or fault.code == TOO_LATE else "close", fault, context)


def _fail(
    pairing: Pairing,
    faults: Mapping[str, Refusal],
    then: Literal["wait", "retry", "close"],
    cause: Refusal,
    context: Context,
) -> Event:
    """The tickets with `faults` are closed. The others get `then`, and are told `cause`."""
    held = pairing.players if pairing.stake or pairing.has_fees else ()
    if pairing.arranged_stake is not None:
        player, fault = next(iter(faults.items()), (None, cause))
        return messages.PairingFailed(pairing.step, {}, held, fault, player)
    returns = {}
    for ticket in pairing.tickets:
        told = faults.get(ticket.player, cause)
        fate = "close" if ticket.player in faults else then
        returns[ticket.player] = ReturnTicket(ticket.entry, context.stream, fate, told.code, told.message)
    return messages.PairingFailed(pairing.step, returns, held)
