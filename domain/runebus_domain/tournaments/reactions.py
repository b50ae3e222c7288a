"""What a tournament asks of wallets, inventories and matchmaking, and how their answers reach it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from runebus_contracts import bundles, ledger
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import tournaments as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import STREAM
from runebus_contracts.match import AbortMatch
from runebus_contracts.matchmaking_starts import BOT_PREFIX, StartMatch
from runebus_contracts.messages import Event, type_name
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_contracts.tournaments import FEE, PRIZE, REFUND, ReportFee, ReportMatch
from runebus_domain.kernel import SendCommand, events_in

ACTOR = f"service.{messages.SERVICE}"

TOURNAMENT_EVENTS = (
    messages.FeeRequested,
    messages.FeeRefunded,
    messages.PrizeAwarded,
    messages.MatchesOrdered,
    messages.NextEditionOrdered,
    messages.TournamentCancelled,
    messages.StrayMatchFound,
)
WALLET_EVENTS = (ledger.PricePaid, ledger.DebitDeclined)
PAIRING_EVENTS = (
    pairings.PlayersSeated,
    pairings.PairingFailed,
    pairings.FinishReported,
    pairings.MatchVoided,
)

_FEE_CAUSE = re.compile(rf"((?={messages.KIND}\.){STREAM})@(\d+)")


def from_tournament(record: Record) -> Iterator[SendCommand]:
    for event in events_in(record, *TOURNAMENT_EVENTS):
        match event:
            case messages.MatchesOrdered():
                yield from (_start(event, order) for order in event.orders)
            case messages.NextEditionOrdered():
                yield SendCommand(event.tournament, replace(event.create, follows=record.stream))
            case messages.TournamentCancelled() if event.by is not None:
                yield from (
                    SendCommand(each, AbortMatch(event.reason, event.by)) for each in event.unfinished
                )
            case messages.StrayMatchFound():
                yield SendCommand(event.match, AbortMatch(event.reason, event.by))
            case _:
                yield from _payments(record.stream, event)


def _payments(tournament: str, event: Event) -> Iterator[SendCommand]:
    escrow = ledger.escrow_of(tournament)
    match event:
        case messages.FeeRequested(player, entry, amount, currency):
            pay = ledger.Pay({currency: amount}, escrow, FEE, f"{tournament}@{entry}")
            yield SendCommand(stream_of(player, ledger.KIND), pay)
        case messages.FeeRefunded(player, entry, amount, currency):
            credit = ledger.Credit(amount, escrow, REFUND, f"{tournament}@{entry}", currency)
            yield SendCommand(stream_of(player, ledger.KIND), credit)
        case messages.PrizeAwarded():
            if event.amount or event.rake:
                share = ledger.PayOut(event.amount, escrow, tournament, event.currency, event.rake, PRIZE)
                yield SendCommand(stream_of(event.player, ledger.KIND), share)
            if event.bundle:
                yield bundles.give(event.player, event.bundle, tournament, PRIZE)


def _start(event: messages.MatchesOrdered, order: messages.MatchOrder) -> SendCommand:
    entrants = dict(zip(event.seating.places, order.players, strict=True))
    start = StartMatch(
        game=event.game,
        seats=tuple(
            entrants.get(seat, BOT_PREFIX + event.seating.bot) for seat in range(event.seating.seats)
        ),
        rated=event.rated,
        setup=event.setup,
        decks=order.decks,
        turn_seconds=event.turn_seconds,
        bank=event.bank,
    )
    pairing = pairings.pairing_of(order.match)
    assert pairing is not None
    return SendCommand(pairing, start)


def from_wallet(record: Record) -> Iterator[SendCommand]:
    is_ours = record.actor == ACTOR and record.command.get("type") == type_name(ledger.Pay)
    if is_ours and (cause := _FEE_CAUSE.fullmatch(str(record.command.get("cause")))):
        fault = record.error
        for declined in events_in(record, ledger.DebitDeclined):
            why = f"the entry fee is {declined.amount:,}, and you have {declined.available:,}"
            fault = Refusal(ledger.LedgerCode.INSUFFICIENT_RUNES, why)
        yield SendCommand(cause[1], ReportFee(owner_of(record.stream), int(cause[2]), fault))


def from_pairing(record: Record) -> Iterator[SendCommand]:
    if (place := messages.place_of(record.stream)) is not None:
        yield from (SendCommand(place.tournament, each) for each in _reports(record))


def _reports(record: Record) -> Iterator[ReportMatch]:
    match = pairings.match_of(record.stream)
    if record.error is not None and record.actor == ACTOR:
        yield ReportMatch(match, "failed", fault=record.error)
    for event in events_in(record, *PAIRING_EVENTS):
        match event:
            case pairings.PlayersSeated():
                yield ReportMatch(match, "began")
            case pairings.PairingFailed():
                yield ReportMatch(match, "failed", fault=event.fault, at_fault=event.player)
            case pairings.FinishReported(finish) if finish.has_result:
                yield ReportMatch(match, "finished", finish.ranks, finish.reason, finish.left)
            case pairings.FinishReported():
                yield ReportMatch(match, "aborted")
            case pairings.MatchVoided():
                yield ReportMatch(match, "voided")
