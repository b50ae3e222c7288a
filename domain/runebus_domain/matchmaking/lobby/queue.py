"""A queue, for one game, mode and number of seats. It wakes only when a round could make a table."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_lobbies as lobbies
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_parties import is_party
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, Dice
from runebus_domain.matchmaking.auditing import predates
from runebus_domain.matchmaking.lobby.rounds import play_round
from runebus_domain.matchmaking.lobby.seating import paired, paired_by_seat
from runebus_domain.matchmaking.lobby.teams import balanced
from runebus_domain.matchmaking.lobby.waiting import Waiting
from runebus_domain.matchmaking.terms import current_terms
from runebus_domain.matchmaking.trusted import STALE_ALARM, TrustedDecider

# An entry that comes again after this is taken as new, and its profile then declines the claim on it.
OUTCOME_SECONDS = 60 * 60


class QueueState(Struct, frozen=True):
    waiting: Waiting
    due: int | None = None


class StoredQueue(Struct, frozen=True):
    tickets: list[Ticket]
    due: int | None
    parties: list[lobbies.PartyEntered] = []


def decide(queue: QueueState, command: Command, context: Context) -> list[Event] | Refusal:
    if isinstance(command, lobbies.EnterTicket):
        return _enter(queue, command.ticket, context)
    if isinstance(command, lobbies.WithdrawTicket):
        ticket = queue.waiting.tickets.get(command.player)
        if ticket is None or ticket.entry != command.entry:
            return Refusal(MatchmakingCode.STALE_TICKET, "that entry isn't in the queue")
        return [lobbies.TicketWithdrawn(command.player)]
    if isinstance(command, lobbies.EnterParty):
        return _enter_party(queue, command, context)
    if isinstance(command, lobbies.WithdrawParty):
        party = queue.waiting.parties.get(command.party)
        if party is None or party.entry != command.entry:
            return Refusal(MatchmakingCode.STALE_TICKET, "that entry isn't in the queue")
        return [lobbies.PartyWithdrawn(command.party)]
    assert isinstance(command, Wake)
    return _round(queue, context) if command.due == queue.due else STALE_ALARM


def _enter(queue: QueueState, ticket: Ticket, context: Context) -> list[Event] | Refusal:
    terms = ticket.terms
    if terms is None or not lobbies.is_queue_for(context.stream, terms) or is_party(ticket.lobby):
        return Refusal(Code.BAD_COMMAND, f"the ticket's terms aren't those of {context.stream}")
    older = queue.waiting.tickets.get(ticket.player)
    if older is not None and older.entry >= ticket.entry:
        return Refusal(MatchmakingCode.STALE_TICKET, "the player has that entry in the queue, or a later one")
    is_enough = queue.waiting.players + (older is None) >= terms.seats
    return [lobbies.TicketEntered(ticket), *_sooner_round(queue, ticket, is_enough, context)]


def _enter_party(queue: QueueState, command: lobbies.EnterParty, context: Context) -> list[Event] | Refusal:
    party, tickets = command.party, command.tickets
    is_their_queue = all(lobbies.is_queue_for(context.stream, ticket.terms) for ticket in tickets)
    players = {ticket.player for ticket in tickets if ticket.lobby == party}
    terms = tickets[0].terms
    if terms is None or not is_their_queue or len(players) < len(tickets) or not is_party(party):
        return Refusal(Code.BAD_COMMAND, f"those aren't a party's tickets for {context.stream}")
    older = queue.waiting.parties.get(party)
    if older is not None and older.entry >= command.entry:
        return Refusal(MatchmakingCode.STALE_TICKET, "the party has that entry in the queue, or a later one")
    entered = lobbies.PartyEntered(party, command.entry, tickets)
    after = queue.waiting.adding_party(entered)
    return [entered, *_sooner_round(queue, after.tickets[party], after.players >= terms.seats, context)]


def _sooner_round(queue: QueueState, ticket: Ticket, is_enough: bool, context: Context) -> list[Event]:
    rules = current_terms(context.sources).queue
    due: int | None = None
    if is_enough:
        due = context.at + rules.gather_ms
    elif ticket.filler is not None:
        due = ticket.since + rules.bot_after_seconds * 1000
    is_sooner = due is not None and (queue.due is None or due < queue.due)
    return [lobbies.RoundScheduled(due)] if is_sooner else []


def _round(queue: QueueState, context: Context) -> list[Event]:
    waiting = queue.waiting
    terms = next(waiting.oldest_first()).terms
    assert terms is not None
    terms = replace(terms, bot_seats=())
    played = play_round(waiting, terms.seats, current_terms(context.sources).queue, context.at, terms.teams)
    events: list[Event] = []
    dice = Dice(context.sources.entropy())
    for table in played.tables:
        filler = (table[0].filler or "",)
        if terms.teams:
            seated = balanced([waiting.members(ticket) for ticket in table], terms.teams, dice)
            events.append(paired_by_seat(replace(terms, bots=filler * seated.count(None)), seated, dice))
        else:
            bots = filler * (terms.seats - len(table))
            events.append(
                paired(replace(terms, bots=bots), dice.shuffled(table, "seats", table[0].player), dice)
            )
    if played.kept_apart and not predates(lobbies.TicketsKeptApart, context):
        events.append(lobbies.TicketsKeptApart({each.player: each.entry for each in played.kept_apart}))
    return [*events, lobbies.RoundScheduled(played.due)]


def evolve(queue: QueueState, event: Event) -> QueueState:
    waiting = queue.waiting
    match event:
        case lobbies.RoundScheduled():
            return QueueState(waiting, event.due)
        case lobbies.TicketEntered():
            waiting = waiting.adding(event.ticket)
        case lobbies.TicketWithdrawn():
            waiting = waiting.without(event.player)
        case lobbies.TicketsPaired() if not event.terms.teams:
            for ticket in event.tickets:
                waiting = waiting.without(ticket.player)
        case lobbies.TicketsPaired():
            for name in {each.lobby if is_party(each.lobby) else each.player: None for each in event.tickets}:
                waiting = waiting.without(name)
        case lobbies.PartyEntered():
            waiting = waiting.adding_party(event)
        case lobbies.PartyWithdrawn():
            waiting = waiting.without(event.party)
    return QueueState(waiting, queue.due if len(waiting.tickets) else None)


def _stored(queue: QueueState) -> StoredQueue:
    waiting = queue.waiting
    singles = [ticket for ticket in waiting.oldest_first() if not is_party(ticket.player)]
    return StoredQueue(singles, queue.due, sorted(waiting.parties.values(), key=lambda each: each.party))


QUEUE = TrustedDecider(
    kind=lobbies.QUEUE,
    initial=QueueState(Waiting.of(())),
    commands=lobbies.QUEUE_COMMANDS,
    events=lobbies.QUEUE_EVENTS,
    decide=decide,
    evolve=evolve,
    alarm=lambda queue: queue.due,
    outcome_seconds=OUTCOME_SECONDS,
    stored=(
        StoredQueue,
        _stored,
        lambda stored: QueueState(Waiting.of(stored.tickets, stored.parties), stored.due),
    ),
)
