"""How other streams' records reach lobbies, parties, pairings and profiles. See also pairing/orders.py."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from runebus_contracts import gacha, ledger, match, matchmaking, social
from runebus_contracts import matchmaking_lobbies as lobbies
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import matchmaking_parties as parties
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_starts import SeatAccepted, SeatDeclined
from runebus_contracts.matchmaking_tickets import SERVICE, MatchmakingCode, Ticket
from runebus_contracts.messages import Command, Event, type_name
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in
from runebus_domain.matchmaking import ticket_checks
from runebus_domain.matchmaking.pairing.orders import orders
from runebus_domain.matchmaking.pots import amount_in_words
from runebus_domain.matchmaking.profile import blocks

C = TypeVar("C", bound=Command)

ACTOR = f"service.{SERVICE}"

_PROFILE_EVENTS = (
    matchmaking.TicketIssued,
    matchmaking.TicketReturned,
    matchmaking.TicketMoved,
    matchmaking.TicketClosed,
    matchmaking.TicketClaimed,
    matchmaking.ClaimDeclined,
    SeatAccepted,
    SeatDeclined,
    matchmaking.ResultRecorded,
    matchmaking.TicketMatched,
    matchmaking.PartyRequested,
    matchmaking.PartyLeft,
    matchmaking.BlockNoted,
    matchmaking.ChecksRequested,
    matchmaking.InvitationMade,
    matchmaking.InvitationEnded,
    matchmaking.RematchDeclined,
)
_PARTY_EVENTS = (
    parties.MemberJoined,
    parties.MemberLeft,
    parties.PartyQueued,
    parties.QueueLeft,
    parties.SearchEnded,
)
_LOBBY_EVENTS = (lobbies.TicketsPaired, lobbies.InvitationClosed, lobbies.HostTold, lobbies.TicketsKeptApart)
_ALBUM_EVENTS = (gacha.DeckCopied, gacha.DeckCopyDeclined)
_WALLET_EVENTS = (
    ledger.BalanceRead,
    ledger.HoldPlaced,
    ledger.HoldDeclined,
    ledger.HoldCaptured,
    ledger.LootCounted,
)
_MATCH_EVENTS = (match.MatchCreated, match.MatchAborted, match.MatchAbandoned, match.MatchFinished)


def from_profile(record: Record) -> Iterator[SendCommand]:
    player = owner_of(record.stream)
    for event in events_in(record, *_PROFILE_EVENTS):
        match event:
            case matchmaking.TicketIssued(ticket) | matchmaking.TicketReturned(ticket):
                yield SendCommand(ticket.lobby, lobbies.EnterTicket(ticket))
                yield from _tell_rematch(ticket, wanted=True)
            case matchmaking.TicketClosed(ticket):
                yield SendCommand(ticket.lobby, lobbies.WithdrawTicket(player, ticket.entry))
                yield from _tell_rematch(ticket, wanted=False)
            case matchmaking.TicketClaimed():
                yield SendCommand(
                    event.pairing, pairings.ReportStep("claiming", player, brought=event.brought)
                )
            case matchmaking.ClaimDeclined():
                fault = Refusal(MatchmakingCode.STALE_TICKET, "the ticket is no longer waiting")
                yield SendCommand(event.pairing, pairings.ReportStep("claiming", player, fault=fault))
            case SeatAccepted():
                report = pairings.ReportStep("claiming", player, skill=event.skill, brought=event.brought)
                yield SendCommand(event.pairing, report)
            case SeatDeclined():
                fault = Refusal(event.code, event.message)
                yield SendCommand(event.pairing, pairings.ReportStep("claiming", player, fault=fault))
            case matchmaking.ResultRecorded():
                report = pairings.ReportStep("recording", player, event.trophies_change, resets=event.resets)
                yield from _report(event.match, report)
            case matchmaking.TicketMatched() if event.party is not None:
                yield SendCommand(event.party, parties.NoteMatch(player, event.entry, event.match))
            case matchmaking.PartyRequested():
                yield SendCommand(event.party, parties.AddMember(player, event.entry, event.founds))
            case matchmaking.PartyLeft():
                yield SendCommand(event.party, parties.DropMember(player, event.entry))
            case _:
                yield from _passed_on(player, event)


def _passed_on(player: str, event: Event) -> Iterator[SendCommand]:
    match event:
        case matchmaking.TicketMoved() if parties.is_party(event.lobby):
            yield SendCommand(event.lobby, parties.FollowQueue())
        case matchmaking.TicketMoved():
            yield SendCommand(event.lobby, lobbies.WithdrawTicket(player, event.entry))
            yield SendCommand(event.ticket.lobby, lobbies.EnterTicket(event.ticket))
        case matchmaking.BlockNoted() if event.party is not None:
            yield SendCommand(event.party, parties.KeepOut(player, event.player, event.blocked))
        case matchmaking.ChecksRequested():
            yield from ticket_checks.ask(player, event)
        case matchmaking.InvitationMade(_, ticket, until) if ticket.terms:
            yield SendCommand(ticket.lobby, lobbies.HoldInvitation(ticket.terms, player, ticket.team, until))
        case matchmaking.InvitationEnded():
            yield SendCommand(
                event.invitation, lobbies.CloseInvitation(event.code == MatchmakingCode.EXPIRED)
            )
        case matchmaking.RematchDeclined():
            note = matchmaking.NoteRematch(event.match, player, wanted=False, declined=True)
            yield from (SendCommand(stream_of(asker, matchmaking.KIND), note) for asker in event.askers)


def _tell_rematch(ticket: Ticket, *, wanted: bool) -> Iterator[SendCommand]:
    for other in ticket.party:
        if other != ticket.player and ticket.rematch_of is not None:
            note = matchmaking.NoteRematch(ticket.rematch_of, ticket.player, wanted)
            yield SendCommand(stream_of(other, matchmaking.KIND), note)


def from_party(record: Record) -> Iterator[SendCommand]:
    yield from _turned_away(record)
    for add, error in _refused(record, parties.AddMember):
        yield _tell_member(add.player, add.entry, error)
    for event in events_in(record, *_PARTY_EVENTS):
        match event:
            case parties.MemberJoined():
                yield _tell_member(event.player, event.entry, None)
            case parties.MemberLeft():
                yield _tell_member(event.player, event.entry, Refusal(event.code, event.message))
            case parties.PartyQueued():
                yield SendCommand(event.queue, lobbies.EnterParty(record.stream, event.entry, event.tickets))
            case parties.QueueLeft():
                yield SendCommand(event.queue, lobbies.WithdrawParty(record.stream, event.entry))
            case parties.SearchEnded():
                if event.queue is not None:
                    yield SendCommand(event.queue, lobbies.WithdrawParty(record.stream, event.entry))
                cause = Refusal(MatchmakingCode.PARTY_STOPPED, event.message)
                yield from (_turn_away(ticket, cause) for ticket in event.tickets)


def _tell_member(player: str, entry: int, fault: Refusal | None) -> SendCommand:
    return SendCommand(stream_of(player, matchmaking.KIND), matchmaking.NoteMembership(entry, fault))


def _turned_away(record: Record) -> Iterator[SendCommand]:
    if record.error is None or record.error.code == MatchmakingCode.STALE_TICKET:
        return
    for enter, error in _refused(record, lobbies.EnterTicket):
        yield _turn_away(enter.ticket, error)
    for party, error in _refused(record, lobbies.EnterParty):
        yield from (_turn_away(ticket, error) for ticket in party.tickets)


def from_lobby(record: Record) -> Iterator[SendCommand]:
    yield from _turned_away(record)
    for event in events_in(record, *_LOBBY_EVENTS):
        if isinstance(event, lobbies.TicketsPaired):
            yield SendCommand(event.pairing, pairings.StartPairing(event.terms, event.tickets))
        elif isinstance(event, lobbies.InvitationClosed):
            why = "the invitation has run out" if event.expired else "the host has withdrawn the invitation"
            cause = Refusal(MatchmakingCode.INVITATION_CLOSED, why)
            yield from (_turn_away(ticket, cause) for ticket in event.tickets)
        elif isinstance(event, lobbies.HostTold):
            note = matchmaking.NoteGuest(record.stream, event.player, event.waiting)
            yield SendCommand(stream_of(event.host, matchmaking.KIND), note)
        elif isinstance(event, lobbies.TicketsKeptApart):
            for player, entry in event.entries.items():
                yield SendCommand(stream_of(player, matchmaking.KIND), matchmaking.NoteMeetings(entry))


def _turn_away(ticket: Ticket, cause: Refusal) -> SendCommand:
    command = matchmaking.ReturnTicket(ticket.entry, None, "close", cause.code, cause.message)
    return SendCommand(stream_of(ticket.player, matchmaking.KIND), command)


def from_album(record: Record) -> Iterator[SendCommand]:
    player = owner_of(record.stream)
    for copy, error in _refused(record, gacha.CopyDeck):
        yield from _report(copy.cause, pairings.ReportStep("copying", player, fault=error))
    for event in events_in(record, *_ALBUM_EVENTS):
        if isinstance(event, gacha.DeckCopied):
            yield from _report(event.cause, pairings.ReportStep("copying", player, deck=event.cards))
        elif isinstance(event, gacha.DeckCopyDeclined):
            fault = Refusal(event.code, event.message)
            yield from _report(event.cause, pairings.ReportStep("copying", player, fault=fault))
            yield from ticket_checks.hear(player, event)


def from_wallet(record: Record) -> Iterator[SendCommand]:
    player = owner_of(record.stream)
    for capture, error in _refused(record, ledger.Capture):
        yield from _report(capture.hold, pairings.ReportStep("capturing", player, fault=error))
    for hold, error in _refused(record, ledger.Hold):
        if error.code == ledger.LedgerCode.UNKNOWN_CURRENCY:
            yield from _report(hold.hold, pairings.ReportStep("holding", player, fault=error))
    for event in events_in(record, *_WALLET_EVENTS):
        match event:
            case ledger.BalanceRead():
                yield from _report(event.cause, pairings.ReportStep("reading", player, event.available))
                yield from ticket_checks.hear(player, event)
            case ledger.HoldPlaced():
                yield from _report(event.hold, pairings.ReportStep("holding", player, event.amount))
            case ledger.HoldDeclined():
                stake = amount_in_words(event.amount, event.currency)
                cause = f"the stake of {stake} can't be held; you have {event.available:,}"
                fault = Refusal(event.code, cause)
                yield from _report(event.hold, pairings.ReportStep("holding", player, fault=fault))
            case ledger.HoldCaptured():
                yield from _report(event.hold, pairings.ReportStep("capturing", player, event.amount))
            case ledger.LootCounted():
                yield from _report(event.cause, pairings.ReportStep("paying", player, event.amount))


def from_match(record: Record) -> Iterator[SendCommand]:
    if pairings.pairing_of(record.stream) is None:
        return
    if (error := _refusal_of(record, match.CreateMatch)) and error.code != Code.MATCH_EXISTS:
        yield from _report(record.stream, pairings.ReportCreation(error))
    aborted = False
    left_early: tuple[int, ...] = ()
    for event in events_in(record, *_MATCH_EVENTS):
        match event:
            case match.MatchCreated() if record.actor == ACTOR:
                yield from _report(record.stream, pairings.ReportCreation())
            case match.MatchAborted():
                aborted = True
            case match.MatchAbandoned():
                left_early = event.seats
            case match.MatchFinished(ranks, reason, payouts, loot):
                finish = pairings.ReportFinish(
                    ranks, reason, payouts, loot, aborted, left_early, event.teams, event.left
                )
                yield from _report(record.stream, finish)


def _refusal_of(record: Record, command: type[Command]) -> Refusal | None:
    """The error, if this is the refusal of such a command from matchmaking itself."""
    is_ours = record.actor == ACTOR and record.command.get("type") == type_name(command)
    return record.error if is_ours else None


def _refused(record: Record, command: type[C]) -> Iterator[tuple[C, Refusal]]:
    """That refusal with its command. One that can't be read isn't matchmaking's, whatever its actor says."""
    if error := _refusal_of(record, command):
        try:
            yield msgspec.convert(record.command, command), error
        except msgspec.ValidationError:
            return


def _report(cause: str, report: Command) -> Iterator[SendCommand]:
    if (pairing := pairings.pairing_of(cause)) is not None:
        yield SendCommand(pairing, report)


class Reaction(NamedTuple):
    react: Callable[[Record], Iterator[SendCommand]]
    events: Collection[type[Event]]
    refusals: bool


REACTIONS: dict[str, Reaction] = {
    matchmaking.KIND: Reaction(from_profile, _PROFILE_EVENTS, refusals=False),
    lobbies.QUEUE: Reaction(from_lobby, _LOBBY_EVENTS, refusals=True),
    lobbies.INVITATION: Reaction(from_lobby, _LOBBY_EVENTS, refusals=True),
    parties.KIND: Reaction(from_party, _PARTY_EVENTS, refusals=True),
    pairings.KIND: Reaction(orders, pairings.EVENTS, refusals=False),
    gacha.KIND: Reaction(from_album, _ALBUM_EVENTS, refusals=True),
    ledger.KIND: Reaction(from_wallet, _WALLET_EVENTS, refusals=True),
    social.KIND: Reaction(blocks.from_social, blocks.EVENTS, refusals=False),
    match.KIND: Reaction(from_match, _MATCH_EVENTS, refusals=True),
}
