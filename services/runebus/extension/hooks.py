"""For adding to the core's commands: `abort`, `bench`, `demo` and `play --server`. See `CommandHooks`."""

from runebus.bench.driver import Lane
from runebus.bench.target import Target, Workload, for_each
from runebus.cli.demo import Demo
from runebus.cli.hooks import AbortNote, MatchFinder, MatchRequest

__all__ = ["AbortNote", "Demo", "Lane", "MatchFinder", "MatchRequest", "Target", "Workload", "for_each"]
