"""The figures behind `runebus stats` and the console's charts."""

from runebus.analytics.stats.figures import CoreStats, Filters
from runebus.analytics.stats.report import read_stats, stats_type

__all__ = ["CoreStats", "Filters", "read_stats", "stats_type"]
