"""A pairing's state: the step that it is at, whom that step still waits for, and the answers so far."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.decks import Deck
from runebus_contracts.errors import Refusal
from runebus_contracts.match import Brought
from runebus_contracts.matchmaking import KIND as PROFILE
from runebus_contracts.matchmaking import RecordResult
from runebus_contracts.matchmaking_pairing import Step
from runebus_contracts.matchmaking_starts import MatchArranged
from runebus_contracts.matchmaking_tickets import MatchTerms, Ticket
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of

# Every other step is waiting for a service, and should be over in moments.
RESTING: tuple[Step, ...] = ("playing", "settled", "failed")


class Pairing(Struct, frozen=True):
    """`amounts` has the figures that the present step has been told, by player.

    `arranged_stake` is None unless a server started the match. Then `fault` and `at_fault` say why it failed.
    """

    terms: MatchTerms
    tickets: tuple[Ticket, ...]
    step: Step
    awaited: tuple[str, ...]
    deadline: int | None
    amounts: Mapping[str, int] = {}
    decks: Mapping[str, Deck] = {}
    stake: int = 0
    finish: messages.ReportFinish | None = None
    payouts: Mapping[str, int] = {}
    results: Mapping[str, RecordResult] = {}
    voided: bool = False
    arranged_stake: int | None = None
    fault: Refusal | None = None
    at_fault: str | None = None
    # Whether the entry fees have been asked for, and what became of them if they were taken.
    has_fees: bool = False
    shared: messages.PotShared | None = None
    brought: Mapping[str, Brought] = {}
    # From each player's result, by which their profile tells a void of an earlier season.
    resets: Mapping[str, int] = {}

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(ticket.player for ticket in self.tickets)

    @property
    def seats(self) -> tuple[str, ...]:
        return self.terms.actors(self.players)


def evolve(pairing: Pairing | None, event: Event) -> Pairing:
    if isinstance(event, messages.PairingStarted):
        players = tuple(ticket.player for ticket in event.tickets)
        return Pairing(event.terms, event.tickets, "claiming", players, event.deadline)
    if isinstance(event, MatchArranged):
        return _arranged(event)
    assert pairing is not None
    match event:
        case messages.StepReported(player=player):
            if event.skill is not None:
                tickets = (
                    replace(each, skill=event.skill) if each.player == player else each
                    for each in pairing.tickets
                )
                pairing = replace(pairing, tickets=tuple(tickets))
            if event.resets:
                pairing = replace(pairing, resets={**pairing.resets, player: event.resets})
            if event.brought:
                pairing = replace(pairing, brought={**pairing.brought, player: event.brought})
            return replace(
                pairing,
                awaited=tuple(each for each in pairing.awaited if each != player),
                amounts={**pairing.amounts, player: event.amount},
                decks=pairing.decks if event.deck is None else {**pairing.decks, player: event.deck},
            )
        case messages.DecksRequested():
            return _at(pairing, "copying", event.decks)
        case messages.BalancesRequested():
            return _at(pairing, "reading", event.players)
        case messages.StakeSet():
            return _at(pairing, "holding", event.players, stake=event.stake)
        case messages.EntryFeeSet():
            return _at(pairing, "holding", event.players, has_fees=True)
        case messages.MatchRequested():
            return _at(pairing, "creating", deadline=event.deadline, decks={}, brought={})
        case messages.PlayersSeated():
            return _at(pairing, "playing", deadline=None)
        case messages.PairingFailed():
            return _at(pairing, "failed", deadline=None, decks={}, fault=event.fault, at_fault=event.player)
    return _after_the_match(pairing, event)


def _arranged(event: MatchArranged) -> Pairing:
    """Its tickets were never in a lobby. They carry each player's deck and skill, as any others do."""
    tickets = tuple(
        Ticket(each, 0, stream_of(each, PROFILE), event.at, deck=event.decks.get(each))
        for each in event.players
    )
    return Pairing(
        event.terms, tickets, "claiming", event.players, event.deadline, arranged_stake=event.stake
    )


def _after_the_match(pairing: Pairing, event: Event) -> Pairing:
    match event:
        case messages.FinishReported():
            return replace(pairing, finish=event.finish)
        case messages.StakesCalled():
            return _at(pairing, "capturing", event.players)
        case messages.PayoutsOrdered():
            return _at(pairing, "paying", event.loot, payouts=event.payouts)
        case messages.PotShared():
            return _at(pairing, "paying", shared=event)
        case messages.ResultsOrdered():
            return _at(pairing, "recording", event.results, results=event.results)
        case messages.PairingSettled():
            # The last step's amounts stay: they are the trophies that a void takes back.
            return replace(pairing, step="settled")
        case messages.MatchVoided():
            return replace(pairing, voided=True)
    return pairing


def _at(pairing: Pairing, step: Step, awaited: Iterable[str] = (), **changes: object) -> Pairing:
    return replace(pairing, step=step, awaited=tuple(awaited), amounts={}, **changes)
