from typing import NamedTuple


class Report(NamedTuple):
    violations: list[str]
    figures: dict[str, float | str]


class Violated(Exception):
    """Ends a run early. Each argument is a violation."""
