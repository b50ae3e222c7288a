"""The commands that each of a pairing's events gives to profiles, albums, wallets and the match."""

from collections.abc import Iterator

from runebus_contracts import gacha, ledger, matchmaking
from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.matchmaking_starts import AssignMatch, MatchArranged, OfferSeat
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

PROFILE, ALBUM, WALLET = matchmaking.KIND, gacha.KIND, ledger.KIND

Order = tuple[str, str, Command]


def orders(record: Record) -> Iterator[SendCommand]:
    match = messages.match_of(record.stream)
    for event in events_in(record, *messages.EVENTS):
        if isinstance(event, messages.MatchRequested):
            yield SendCommand(match, event.create)
        for player, kind, command in (*_opening(event, record.stream, match), *_settling(event, match)):
            yield SendCommand(stream_of(player, kind), command)


def _opening(event: Event, pairing: str, match: str) -> list[Order]:
    match event:
        case messages.PairingStarted():
            return [
                (each.player, PROFILE, matchmaking.ClaimTicket(each.entry, pairing)) for each in event.tickets
            ]
        case MatchArranged(terms):
            return [
                (each, PROFILE, OfferSeat(pairing, terms.game, terms.mode, event.decks.get(each)))
                for each in event.players
            ]
        case messages.DecksRequested():
            return [
                (each, ALBUM, gacha.CopyDeck(name, event.game, match)) for each, name in event.decks.items()
            ]
        case messages.BalancesRequested():
            return [(each, WALLET, ledger.ReadBalance(match)) for each in event.players]
        case messages.StakeSet():
            hold = ledger.Hold(match, event.stake, ledger.escrow_of(match), match)
            return [(each, WALLET, hold) for each in event.players]
        case messages.EntryFeeSet():
            escrow, purpose = ledger.escrow_of(match), ledger.Purpose.ENTRY_FEE
            hold = ledger.Hold(match, event.fee, escrow, match, event.currency, purpose)
            return [(each, WALLET, hold) for each in event.players]
        case messages.PlayersSeated():
            seat = (AssignMatch if event.arranged else matchmaking.SeatPlayer)(
                match, event.terms, event.seats, event.stake
            )
            return [(each, PROFILE, seat) for each in event.players]
        case messages.PairingFailed():
            releases: list[Order] = [(each, WALLET, ledger.Release(match)) for each in event.held]
            return [*releases, *((each, PROFILE, command) for each, command in event.returns.items())]
    return []


def _settling(event: Event, match: str) -> Iterator[Order]:
    match event:
        case messages.StakesCalled():
            yield from ((each, WALLET, ledger.Capture(match)) for each in event.players)
        case messages.StakesRefunded():
            yield from ((each, WALLET, ledger.Release(match)) for each in event.players)
        case messages.PayoutsOrdered():
            for each, runes in event.payouts.items():
                if runes:
                    yield (
                        each,
                        WALLET,
                        ledger.Credit(runes, ledger.escrow_of(match), ledger.Purpose.PAYOUT, match),
                    )
            yield from ((each, WALLET, ledger.CreditLoot(runes, match)) for each, runes in event.loot.items())
        case messages.PotShared():
            yield from _shares(event, match)
        case messages.ResultsOrdered():
            yield from ((each, PROFILE, result) for each, result in event.results.items())
        case messages.MatchVoided():
            for each, reversal in event.reversals.items():
                for currency, gain in reversal.gains.items():
                    yield each, WALLET, _correction(gain, currency, event, match)
                yield each, PROFILE, reversal.result


def _shares(shared: messages.PotShared, match: str) -> Iterator[Order]:
    for player, amount in shared.winnings.items():
        if (rake := shared.rakes.get(player, 0)) or amount:
            escrow, purpose = ledger.escrow_of(match), ledger.Purpose.POT
            yield player, WALLET, ledger.PayOut(amount, escrow, match, shared.currency, rake, purpose)


def _correction(gain: int, currency: str, voided: messages.MatchVoided, match: str) -> Command:
    # A winner may have spent it all. The wallet then gives what it has, and records the shortfall.
    return ledger.CorrectRunes(
        "debit" if gain > 0 else "credit",
        abs(gain),
        voided.reason,
        voided.by,
        match,
        partial=gain > 0,
        currency=currency,
    )
