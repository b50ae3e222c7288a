"""The public API for writing a service. The bundled ones use it, and nothing else."""

from runebus.errors import RunebusError
from runebus.extension.service import Aggregate, Reactor, Service, Watch, Watcher
from runebus.extension.store import Store
from runebus.host.games import GAMES
from runebus_contracts.accounts import Announcement
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.decider import Change, Context, Sources
from runebus_domain.kernel.owned import OwnedDecider
from runebus_domain.kernel.reaction import SendCommand, events_in

__all__ = [
    "GAMES",
    "Aggregate",
    "AggregateDecider",
    "Announcement",
    "Change",
    "Check",
    "Context",
    "OwnedDecider",
    "Reactor",
    "RunebusError",
    "SendCommand",
    "Service",
    "Sources",
    "Store",
    "Watch",
    "Watcher",
    "events_in",
]
