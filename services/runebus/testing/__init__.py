"""For a game's tests."""

from runebus.matches.table import SetupRefused, Table
from runebus.testing.check import Coverage, LawBroken, check_game, check_scenario
from runebus.testing.faults import Law
from runebus.testing.spec import given

__all__ = ["Coverage", "Law", "LawBroken", "SetupRefused", "Table", "check_game", "check_scenario", "given"]
