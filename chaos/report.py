from typing import NamedTuple


class Report(NamedTuple):
    violations: list[str]
    figures: dict[str, float | str]
