"""Which ways the sagas went in a run, counted from the store. A clean run proves only the paths it took."""

from collections import Counter
from typing import Any

from runebus_contracts import ledger, match, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.messages import Event, type_name
from simulator.store import Store

_KERNEL = frozenset(match.EVENTS)


def paths_taken(store: Store) -> Counter[str]:
    """Every event but a game's own, with the field that tells its ways apart."""
    return Counter(
        f"{stream.partition('.')[0]}: {type_name(event)} {_way(event, step.state)}".rstrip()
        for stream in store.streams
        for step in store.steps(stream)
        for event in step.change.events
        if type(event) in _KERNEL or not stream.startswith(match.KIND)
    )


def _way(event: Event, state: Any) -> str:
    match event:
        case ledger.Movement():
            return event.purpose
        case matchmaking.TicketClosed() | matchmaking.TicketReturned() | ledger.HoldDeclined():
            return event.code
        case pairings.PairingFailed():
            return event.step
        case pairings.PairingSettled():
            return f"{state.terms.mode}{' with stakes' if state.stake else ''}"
        case pairings.MatchRequested() if event.deadline is None:
            return "again"
        case match.MatchFinished():
            return f"{state.created.game} {event.reason}"
    return ""
