"""The seeded load. A few players act out scenes, which overlap and so race for the same streams."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from random import Random
from typing import Any, TypeAlias, TypeVar, cast

import msgspec

from runebus.bus.content.sources import decode_content
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment
from runebus.host.faults import describe_fault
from runebus.host.services import BrokenService
from runebus.testing.simulation.faults import DAY_MS
from runebus.testing.simulation.world import World
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command, Event
from runebus_contracts.record import Record
from runebus_domain.kernel.decider import Decider

C = TypeVar("C")

OPERATOR = "operator.simulator"
PLAYERS = 4
SCENES_PER_RUN = 3
# An alarm that is always set again, such as a daily one, must not keep a run going for ever.
LAST_ALARM_MS = 30 * DAY_MS

# It yields what `Scene.send` or `Scene.wait` returns. For a command, it gets back the record.
Script: TypeAlias = Generator[Envelope | int, Any, None]


class Scene(ABC):
    """What a script can see and do. A script must draw all its choices from here, so that a seed fixes it."""

    operator = OPERATOR

    def __init__(
        self, deployment: Deployment, random: Random, partitions: int, players: Sequence[str]
    ) -> None:
        self.random = random
        self.games = deployment.games
        self.players = list(players)
        self._deciders = {decider.kind: decider for decider in deployment.deciders}
        self.kinds: Collection[str] = self._deciders.keys()
        self._deployment = deployment
        self._partitions = partitions

    @property
    @abstractmethod
    def now(self) -> int:
        """In ms since 1970."""

    @abstractmethod
    def state(self, stream: str) -> Any: ...

    @abstractmethod
    def version(self, stream: str) -> int: ...

    @abstractmethod
    def start(self, script: Script, delay: int = 0) -> None:
        """Run another script beside this one, after `delay` ms."""

    def happens(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick_players(self, count: int) -> list[str]:
        return self.random.sample(self.players, count)

    def new_stream(self, kind: str) -> str:
        """An unused id, in any partition."""
        return f"{kind}.{self.random.randrange(self._partitions)}.{self.random.getrandbits(48):x}"

    def content(self, name: str, shape: type[C]) -> C:
        return cast(C, decode_content(self._deployment.bundled[name], shape))

    def send(
        self,
        stream: str,
        command: Command | Mapping[str, Any],
        *,
        actor: str,
        expect: int | None = None,
        id: str | None = None,
    ) -> Envelope:
        """Yield this to send the command and get its record. Without an `id`, it gets a new one."""
        self._decider_of(stream)
        return Envelope(id or "", stream, actor, msgspec.to_builtins(command), expect)

    def wait(self, seconds: float, at_most: float | None = None) -> int:
        """Yield this to let time pass: that long, or any time from that up to `at_most`."""
        least, most = round(seconds * 1000), round((at_most or seconds) * 1000)
        return least + int(self.random.random() * (most - least + 1))

    def until(self, holds: Callable[[], bool]) -> Script:
        """`yield from` this. It looks less and less often, and gives up after about seven minutes."""
        for looks in range(12):
            if holds():
                return
            yield 100 << looks

    def _decider_of(self, stream: str) -> Decider[Any]:
        if (kind := partition_of(stream).kind) not in self._deciders:
            raise RunebusError(f"no service here has the kind {kind}; there are: {', '.join(self._deciders)}")
        return self._deciders[kind]


class SimulatedScene(Scene):
    def __init__(self, world: World) -> None:
        partitions = world.chance.partitions
        players = [f"player.{number % partitions}.p{number}" for number in range(PLAYERS)]
        super().__init__(world.deployment, world.chance.random, partitions, players)
        self._world = world

    @property
    def now(self) -> int:
        return self._world.loop.now

    def state(self, stream: str) -> Any:
        return self._world.state(stream)

    def version(self, stream: str) -> int:
        return len(self._world.entries(stream))

    def start(self, script: Script, delay: int = 0) -> None:
        self._world.loop.after(delay, self._resume, script, None)

    def _resume(self, script: Script, record: Record | None) -> None:
        try:
            wish = script.send(record)
        except StopIteration:
            return
        if isinstance(wish, int):
            self.start(script, wish)
        else:
            self._world.senders.send(wish, partial(self._resume, script))


@dataclass(frozen=True)
class Scenes:
    """A service's part in the simulator, which its `scenes` field names."""

    # Each script, with its weight among all services' scripts. The bundled ones add up to about 18.
    scripts: Mapping[Callable[[Scene], Script], float] = field(default_factory=dict)
    _: KW_ONLY
    # Gets each of the service's streams and its last state, and says what is wrongly left open there.
    unfinished: Callable[[str, Any], str | None] = lambda stream, state: None
    # Figures of its checks that count work under way, and so must be 0 at the end.
    open_figures: Collection[str] = ()
    # Gets an event and the state after it. A campaign counts events by type and these words, unless None.
    variant: Callable[[Event, Any], str | None] = lambda event, state: ""


def scenes_of(deployment: Deployment) -> dict[str, Scenes]:
    """By service, for every service."""
    found = {}
    for name, service in deployment.services.items():
        try:
            found[name] = Scenes() if service.scenes is None else pkgutil.resolve_name(service.scenes)
        except Exception as error:
            cause = f"failed to load its scenes from {service.scenes}: {describe_fault(error)}"
            raise BrokenService(name, cause) from None
        if not isinstance(found[name], Scenes):
            raise BrokenService(name, f"has a {type(found[name]).__name__} at {service.scenes}, not Scenes")
    return found


def play_scenes(world: World, scenes: Mapping[str, Scenes], count: int = SCENES_PER_RUN) -> None:
    """Start some, and run until they have ended and their alarms have rung."""
    weights = {script: weight for each in scenes.values() for script, weight in each.scripts.items()}
    scene = SimulatedScene(world)
    world.chance.begin_storm()
    for script in scene.random.choices(list(weights), list(weights.values()), k=count):
        scene.start(script(scene), scene.wait(0, scene.random.choice([0.3, 20])))
    world.run(alarms_until=world.loop.now + LAST_ALARM_MS)
