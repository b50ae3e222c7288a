"""Where players chat. A room's address is a match's, a party's or a tournament's id, or a friend."""

from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from runebus.client import Refused
from runebus.extension import Store, events_in
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.ids import partition_of
from runebus_contracts.match import MatchCreated
from runebus_contracts.matchmaking_parties import MemberJoined, MemberLeft
from runebus_contracts.players import is_player
from runebus_contracts.social_chat import Place
from runebus_contracts.tournaments import EntrantJoined, EntrantLeft

MOST_ROOMS_KEPT = 1_000

_MEMBERS = {"match": "players", "party": "members", "tournament": "entrants"}
# By store and stream, the members as of some version.
_known: WeakKeyDictionary[Store, LRUCache[str, tuple[int, frozenset[str]]]] = WeakKeyDictionary()


class Room(NamedTuple):
    """`id` is the same for all its members, though each of two friends has the other as its `address`."""

    place: Place
    id: str
    address: str


def room_at(player: str, address: str) -> Room:
    if is_player(address) and address != player:
        return Room("friend", "+".join(sorted((player, address))), address)
    if (kind := partition_of(address).kind) in _MEMBERS:
        return Room(cast(Place, kind), address, address)
    cause = "a chat is in a match, a party or a tournament, or with another player"
    raise Refused(Refusal(GatewayCode.NOT_FOUND, cause))


async def members_for(store: Store, room: Room, player: str) -> frozenset[str]:
    """It refuses a player who isn't one. Former friends stay members, so that they can read and report."""
    if room.place == "friend":
        return frozenset((player, room.address))
    members = await _members(store, room)
    if player in members:
        return members
    if room.place == "match" and not await store.version(room.id):
        raise Refused(Refusal(GatewayCode.NOT_FOUND, f"there is no match {room.id}"))
    raise Refused(Refusal(Code.FORBIDDEN, f"a {room.place}'s chat is for its {_MEMBERS[room.place]}"))


async def addresses_of(store: Store, place: Place, id: str) -> dict[str, frozenset[str]]:
    """The room's members, by the address at which they have it."""
    if place != "friend":
        return {id: await _members(store, Room(place, id, id))}
    one, other = id.split("+")
    return {one: frozenset([other]), other: frozenset([one])}


async def _members(store: Store, room: Room) -> frozenset[str]:
    if room.place == "match":
        first = [record async for record in store.records(room.id, until=1)]
        created = (event for record in first for event in events_in(record, MatchCreated))
        return frozenset(seat for event in created for seat in event.seats if is_player(seat))
    known = _known.setdefault(store, LRUCache(MOST_ROOMS_KEPT))
    version, before = known.get(room.id, (0, frozenset()))
    members = set(before)
    async for record in store.records(room.id, version):
        version = record.version
        for event in events_in(record, MemberJoined, MemberLeft, EntrantJoined, EntrantLeft):
            if isinstance(event, MemberJoined | EntrantJoined):
                members.add(event.player)
            elif isinstance(event, MemberLeft | EntrantLeft):
                members.discard(event.player)
    if version:
        known[room.id] = version, frozenset(members)
    return frozenset(members)
