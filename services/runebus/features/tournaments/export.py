"""A player's part in each tournament that they entered, for their export."""

from typing import Any

from runebus.extension import Store, events_in
from runebus.features.tournaments import listing
from runebus_contracts import tournaments as messages

_OF_ONE_PLAYER = (
    messages.FeeRequested,
    messages.FeeDeclined,
    messages.FeeRefunded,
    messages.EntrantJoined,
    messages.EntrantCheckedIn,
    messages.EntrantLeft,
    messages.PrizeAwarded,
)
_EVENTS = (messages.TournamentCreated, messages.BoardDecided, messages.TournamentFinished, *_OF_ONE_PLAYER)


async def entries_of(store: Store, player: str) -> list[dict[str, Any]]:
    return [await _entry(store, stream, player) for stream in await listing.entered_by(store, player)]


async def _entry(store: Store, stream: str, player: str) -> dict[str, Any]:
    name, standing, history = "", None, []
    async for record in store.records(stream):
        for event in events_in(record, *_EVENTS):
            if isinstance(event, messages.TournamentCreated):
                name = event.terms.name
            elif isinstance(event, messages.TournamentFinished):
                standing = next((each for each in event.standings if each.player == player), None)
            elif (isinstance(event, _OF_ONE_PLAYER) and event.player == player) or (
                isinstance(event, messages.BoardDecided) and player in event.players
            ):
                history.append({"at": record.at, "event": event})
    return {"tournament": stream, "name": name, "standing": standing, "history": history}
