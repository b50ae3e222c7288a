"""Keeps a game's code, or any decider's, from stopping or ending the process that calls it."""

from runebus.bus.budget.errors import GameFault, OverBudget, ProcessEnded
from runebus.bus.budget.guard import GUARD

__all__ = ["GUARD", "GameFault", "OverBudget", "ProcessEnded"]
