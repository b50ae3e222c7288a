"""For the tests of a game or a service."""

from runebus.matches.table import SetupRefused, Table
from runebus.testing.check import Coverage, LawBroken, check_game, check_scenario
from runebus.testing.faults import Law
from runebus.testing.simulation.bus import SimulatedBus
from runebus.testing.simulation.loop import NotSimulated
from runebus.testing.simulation.match_scenes import play_match
from runebus.testing.simulation.scenes import Scene, Scenes, Script
from runebus.testing.spec import given

__all__ = [
    "Coverage",
    "Law",
    "LawBroken",
    "NotSimulated",
    "Scene",
    "Scenes",
    "Script",
    "SetupRefused",
    "SimulatedBus",
    "Table",
    "check_game",
    "check_scenario",
    "given",
    "play_match",
]
