"""For programs inside the trust boundary: game servers, bots and tools that publish straight to Redis."""

from runebus.client.bus_client import BusClient
from runebus.client.errors import InvalidCommand, OutcomeUnknown, Refused
from runebus.errors import RunebusError
from runebus.store.connection import StoreUnavailable
from runebus_contracts.record import Record

__all__ = [
    "BusClient",
    "InvalidCommand",
    "OutcomeUnknown",
    "Record",
    "Refused",
    "RunebusError",
    "StoreUnavailable",
]
