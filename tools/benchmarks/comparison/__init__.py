"""Runebus beside boardgame.io, Colyseus and pyeventsourcing, in one run. See docs/performance.md."""
