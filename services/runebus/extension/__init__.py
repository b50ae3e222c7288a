"""The public API for writing a service. The bundled ones use it, and nothing else."""

from runebus.bus.budget import GameFault
from runebus.bus.streams.reading import DamagedStream
from runebus.errors import RunebusError
from runebus.extension.economy import is_in_use
from runebus.extension.installed import installed_aggregates
from runebus.extension.players import ANYONE, OWNER, SeenBy, ViewContext
from runebus.extension.rankings import RankedRow, Ranking, read_ranking
from runebus.extension.service import EVERY_KIND, Aggregate, CommandHooks, Reactor, Service, Watch, Watcher
from runebus.extension.store import Store
from runebus.host.games import GAMES
from runebus.matches.listing import Annulment
from runebus.matches.reader import MatchStep
from runebus.store.connection import StoreUnavailable
from runebus.tasks import cancel_all
from runebus_contracts.accounts import Announcement
from runebus_contracts.record import Record
from runebus_contracts.transient_keys import TRANSIENT
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.decider import Change, Context, Sources
from runebus_domain.kernel.owned import OwnedDecider
from runebus_domain.kernel.reaction import SendCommand, events_in

__all__ = [
    "ANYONE",
    "EVERY_KIND",
    "GAMES",
    "OWNER",
    "TRANSIENT",
    "Aggregate",
    "AggregateDecider",
    "Announcement",
    "Annulment",
    "Change",
    "Check",
    "CommandHooks",
    "Context",
    "DamagedStream",
    "GameFault",
    "MatchStep",
    "OwnedDecider",
    "RankedRow",
    "Ranking",
    "Reactor",
    "Record",
    "RunebusError",
    "SeenBy",
    "SendCommand",
    "Service",
    "Sources",
    "Store",
    "StoreUnavailable",
    "ViewContext",
    "Watch",
    "Watcher",
    "cancel_all",
    "events_in",
    "installed_aggregates",
    "is_in_use",
    "read_ranking",
]
