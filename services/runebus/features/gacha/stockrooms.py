"""The stock of the installed games, for routes and commands."""

from runebus.extension import GAMES, Store
from runebus_contracts import inventory
from runebus_domain.gacha import Stockroom

_STOCKROOMS = {has_items: Stockroom(GAMES, has_items) for has_items in (False, True)}


def stockroom_of(store: Store) -> Stockroom:
    return _STOCKROOMS[store.has_content(inventory.SERVICE)]
