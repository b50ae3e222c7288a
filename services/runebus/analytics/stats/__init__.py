"""The figures behind `runebus stats` and the console's charts."""

from runebus.analytics.stats.figures import Filters, Stats
from runebus.analytics.stats.report import read_stats

__all__ = ["Filters", "Stats", "read_stats"]
