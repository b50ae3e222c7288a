"""What the CLI needs to know of a service in order to run and audit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from runebus.bus.duty import Bus, Duty
from runebus_domain.kernel.decider import Decider


@dataclass(frozen=True)
class Service:
    name: str
    deciders: Sequence[Decider[Any]]
    duties: Callable[[Bus], Sequence[Duty]]
