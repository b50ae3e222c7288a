"""What a seat brings to a match.

A profile keeps a copy of what its player has equipped, and tells it in the answer that gives the player's
seat to a pairing. So no match waits for an inventory, or takes a step more to start.
"""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from runebus_contracts import inventory, matchmaking
from runebus_contracts.match import BroughtItem
from runebus_contracts.matchmaking_starts import OfferSeat, SeatAccepted
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import Change, Context, SendCommand, events_in
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.terms import Games

INVENTORY_EVENTS = (inventory.ItemEquipped, inventory.SlotEmptied)


def from_inventory(record: Record) -> Iterator[SendCommand]:
    profile = stream_of(owner_of(record.stream), matchmaking.KIND)
    for event in events_in(record, *INVENTORY_EVENTS):
        assert isinstance(event, INVENTORY_EVENTS)
        item = event.item if isinstance(event, inventory.ItemEquipped) else None
        yield SendCommand(profile, matchmaking.NoteEquipment(event.slot, item))


def slots_asked(games: Games, profile: Profile, claim: matchmaking.ClaimTicket | OfferSeat) -> Iterable[str]:
    """An invitation's guest doesn't know the game, so they tell all, and the pairing chooses."""
    if isinstance(claim, OfferSeat):
        game = claim.game
    elif profile.open and profile.open.ticket.terms:
        game = profile.open.ticket.terms.game
    else:
        return sorted(profile.equipped)
    return games[game].slots if game in games else ()


def with_brought(answer: Event, equipped: Mapping[str, str], slots: Iterable[str], context: Context) -> Event:
    """The profile's answer to a pairing, with what is equipped in these slots."""
    if not isinstance(answer, matchmaking.TicketClaimed | SeatAccepted):
        return answer
    # `audit` may run with other services, and a game with other slots, than the pairing met.
    slots = getattr(context.stored[0], "brought", ()) if context.stored else slots
    if not (wanted := {slot: equipped[slot] for slot in slots if slot in equipped}):
        return answer
    sources = context.sources
    items = sources.content(sources.current_content(inventory.SERVICE), inventory.Items).items
    brought = {
        slot: BroughtItem(id, item.name, item.look, item.traits)
        for slot, id in wanted.items()
        if (item := items.get(id)) and item.slot == slot
    }
    return replace(answer, brought=brought)


class Equipment:
    """Each profile's copy agrees with the inventory."""

    kinds = (inventory.KIND, matchmaking.KIND)

    def __init__(self) -> None:
        # By player and slot.
        self._equipped: dict[tuple[str, str], str | None] = {}
        self._noted: dict[tuple[str, str], str | None] = {}
        self._changed_at: dict[tuple[str, str], int] = {}

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            if isinstance(event, inventory.ItemEquipped | inventory.SlotEmptied | matchmaking.EquipmentNoted):
                key = owner_of(stream), event.slot
                side = self._noted if isinstance(event, matchmaking.EquipmentNoted) else self._equipped
                side[key] = None if isinstance(event, inventory.SlotEmptied) else event.item
                self._changed_at[key] = max(self._changed_at.get(key, 0), change.at)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for (player, slot), at in self._changed_at.items():
            equipped, noted = self._equipped.get((player, slot)), self._noted.get((player, slot))
            if at < settled_before and equipped != noted:
                cause = f"its {slot} is {noted or 'empty'}, and the inventory's is {equipped or 'empty'}"
                yield stream_of(player, matchmaking.KIND), cause

    def figures(self) -> dict[str, int]:
        return {}
