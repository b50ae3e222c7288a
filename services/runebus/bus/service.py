"""What the CLI needs to know of a service in order to run it, audit it and publish its content."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from runebus.bus.duty import Bus, Duty
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Decider


@dataclass(frozen=True)
class Service:
    name: str
    deciders: Sequence[Decider[Any]]
    duties: Callable[[Bus], Sequence[Duty]]
    # The content that it owns, by the name under which it is published.
    content: Mapping[str, ContentFolder[Any]] = field(default_factory=dict)
    # Gets every service's content by name, and raises `RunebusError` if its own doesn't fit the others'.
    check_content: Callable[[Mapping[str, Any]], None] = lambda content: None
    # Each makes one of its own checks for `runebus audit`.
    checks: Sequence[Callable[[], Check]] = ()
