"""A player's contacts, and which of their friends are online or playing."""

from typing import Literal

from msgspec import Struct

from runebus.extension import Store
from runebus_contracts.players import stream_of
from runebus_contracts.social import KIND
from runebus_domain.social.decider import CONTACTS
from runebus_domain.social.state import Contacts

_ORDER = ("playing", "online", "offline")


class Friend(Struct, frozen=True):
    """One who is `playing` is online and in a match, which anybody with its id may watch."""

    player: str
    status: Literal["playing", "online", "offline"]
    match: str | None = None
    game: str | None = None


async def read_contacts(store: Store, player: str) -> Contacts:
    return (await store.load(CONTACTS, stream_of(player, KIND))).state


async def read_friends(store: Store, contacts: Contacts) -> list[Friend]:
    """Those who are online come first."""
    online, friends = await store.online(contacts.friends), []
    for player in contacts.friends:
        if player not in online:
            friends.append(Friend(player, "offline"))
        elif (match := await store.running_match(player)) is None:
            friends.append(Friend(player, "online"))
        else:
            friends.append(Friend(player, "playing", match.stream, match.game))
    return sorted(friends, key=lambda friend: _ORDER.index(friend.status))
