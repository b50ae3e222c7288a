"""For a game's tests."""

from runebus.match.table import SetupRefused, Table

__all__ = ["SetupRefused", "Table"]
