"""A party's search for a match. Each member brings a ticket, and they go to the queue when all have one."""

from collections import Counter

from runebus_contracts import matchmaking_parties as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_lobbies import TicketEntered, WithdrawTicket, queue_for
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Ticket
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.party.state import Party

_STALE = Refusal(MatchmakingCode.STALE_TICKET, "that entry isn't one of the party's")


def enter(party: Party, ticket: Ticket, context: Context) -> list[Event] | Refusal:
    terms = ticket.terms
    if terms is None or ticket.lobby != context.stream:
        return Refusal(Code.BAD_COMMAND, "a party's ticket has terms, and the party as its lobby")
    if refusal := _why_not(party, ticket, terms):
        return refusal
    ready = {**party.ready, ticket.player: ticket}
    # After a pairing has failed, this waits for every ticket to come back.
    if len(ready) < len(party.members):
        return [TicketEntered(ticket)]
    tickets = tuple(ready[player] for player in party.members)
    queue = queue_for(terms, context.sources.partitions())
    return [TicketEntered(ticket), messages.PartyQueued(queue, context.version + 1, tickets)]


def follow_queue(party: Party, context: Context) -> list[Event]:
    """With tickets `ready`, it has left its queue already, and will find the new one when it enters."""
    queued, terms = party.queued, party.terms
    if queued is None or terms is None or party.ready:
        return []
    if (queue := queue_for(terms, context.sources.partitions())) == queued.queue:
        return []
    moved = messages.QueueLeft(queued.queue, queued.entry)
    return [moved, messages.PartyQueued(queue, context.version + 1, queued.tickets)]


def _why_not(party: Party, ticket: Ticket, terms: MatchTerms) -> Refusal | None:
    if ticket.player not in party.members:
        return Refusal(MatchmakingCode.NO_PARTY, "you are no longer in the party")
    known = party.tickets.get(ticket.player)
    if known is not None and known.entry >= ticket.entry:
        return _STALE
    if ticket.returned and known is None:
        return Refusal(MatchmakingCode.PARTY_STOPPED, "your party has stopped searching")
    if (chosen := party.terms) is not None:
        if queue_for(chosen) == queue_for(terms):
            return None
        wanted = f"a {chosen.mode} match of {chosen.game} with {chosen.seats} seats"
        return Refusal(MatchmakingCode.OTHER_QUEUE, f"ask for the terms that your leader chose: {wanted}")
    if ticket.player != party.leader:
        return Refusal(MatchmakingCode.NOT_LEADER, "the party's leader chooses a queue first")
    if len(party.members) == 1:
        return Refusal(MatchmakingCode.PARTY_TOO_SMALL, "nobody has joined your party yet")
    return why_too_large(len(party.members), terms)


def why_too_large(members: int, terms: MatchTerms) -> Refusal | None:
    largest = max(Counter(terms.teams).values(), default=1)
    if members <= largest:
        return None
    cause = (
        f"your party has {members} players, and at {terms.seats} seats a team of {terms.game} has {largest}"
    )
    return Refusal(MatchmakingCode.PARTY_TOO_LARGE, f"{cause}; invite them to a private match instead")


def withdraw(party: Party, command: WithdrawTicket) -> list[Event] | Refusal:
    known = party.tickets.get(command.player)
    # A ticket that is closed as it comes back from a pairing has a later entry than the party knows.
    if known is None or known.entry > command.entry:
        return _STALE
    return stop(party, "a member of your party is no longer waiting")


def note_match(party: Party, command: messages.NoteMatch) -> list[Event] | Refusal:
    known = party.tickets.get(command.player)
    if known is None or known.entry != command.entry:
        return _STALE
    matched, queued = messages.PartyMatched(command.match, tuple(party.tickets)), party.queued
    if queued and known.terms and queued.queue != queue_for(known.terms, known.partitions):
        # The queue that it moved from may have made this match, and then it still waits in the other.
        return [messages.QueueLeft(queued.queue, queued.entry), matched]
    return [matched]


def stop(party: Party, why: str) -> list[Event]:
    if not party.tickets:
        return []
    queue, entry = (party.queued.queue, party.queued.entry) if party.queued else (None, 0)
    return [messages.SearchEnded(queue, entry, tuple(party.tickets.values()), why)]
