"""What the CLI needs to know of a service in order to run it, audit it and publish its content."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from runebus.bus.duty import Bus, Duty
from runebus.bus.observer import Interest, Watch, observe, reacting
from runebus_contracts.messages import Event
from runebus_contracts.record import Record
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Decider
from runebus_domain.kernel.reaction import Send


@dataclass(frozen=True)
class Reactor:
    """A reaction and what it follows, apart from any bus, so that the simulator can run it too."""

    name: str
    kind: str
    reaction: Callable[[Record], Iterable[Send]]
    events: Collection[type[Event]] | None = None
    refusals: bool = False

    @property
    def interest(self) -> Interest:
        return Interest(self.events, self.refusals)

    def watch(self, bus: Bus) -> Watch:
        return reacting(bus, self.name, self.interest, self.reaction)


@dataclass(frozen=True)
class Service:
    name: str
    deciders: Sequence[Decider[Any]]
    # Its duties other than its reactors.
    own_duties: Callable[[Bus], Sequence[Duty]]
    # The content that it owns, by the name under which it is published.
    content: Mapping[str, ContentFolder[Any]] = field(default_factory=dict)
    # Gets every service's content by name, and raises `RunebusError` if its own doesn't fit the others'.
    check_content: Callable[[Mapping[str, Any]], None] = lambda content: None
    # Each makes one of its own checks for `runebus audit`.
    checks: Sequence[Callable[[], Check]] = ()
    reactors: Sequence[Reactor] = ()
    # By kind, what else follows a log. Each reading of a busy log costs as much as a tenth of deciding it,
    # so they share one, with any reactor that has the service's name.
    watches: Callable[[Bus], Mapping[str, Sequence[Watch]]] = lambda bus: {}

    def duties(self, bus: Bus) -> list[Duty]:
        readings: dict[tuple[str, str], list[Watch]] = {}
        for reactor in self.reactors:
            readings.setdefault((reactor.name, reactor.kind), []).append(reactor.watch(bus))
        for kind, watches in self.watches(bus).items():
            readings.setdefault((self.name, kind), []).extend(watches)
        observers = [observe(bus, name, kind, *watches) for (name, kind), watches in readings.items()]
        return [replace(duty, service=self.name) for duty in (*self.own_duties(bus), *observers)]
