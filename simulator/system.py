"""What is simulated: the services' own deciders, reactors, checks and content."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any, TypeVar, cast

import msgspec

from runebus.bus.content.sources import StoreSources
from runebus.extension.service import Reactor
from runebus.host.content.loading import bundled_blobs
from runebus.host.deployment import find_deployment
from runebus.host.games import installed_games
from runebus_contracts.record import Inputs
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.content import content_hash
from runebus_domain.kernel.decider import Decider
from runebus_domain.kernel.game import AnyGame

C = TypeVar("C")

SIMULATED = ("match", "ledger", "gacha", "matchmaking")


@dataclass(frozen=True)
class System:
    deciders: Mapping[str, Decider[Any]]
    reactors: Sequence[Reactor]
    checks: Sequence[Callable[[], Check]]
    games: Mapping[str, AnyGame]
    # Content: its hashes by name, its blobs by hash, and what has been decoded, which all runs share.
    current: Mapping[str, str]
    blobs: Mapping[str, bytes]
    decoded: dict[tuple[str, type[Any]], Any] = field(default_factory=dict)


@cache
def installed_system() -> System:
    services = [find_deployment().services[name] for name in SIMULATED]
    blobs = bundled_blobs({name: folder for each in services for name, folder in each.content.items()})
    return System(
        {decider.kind: decider for each in services for decider in each.deciders},
        [replace(reactor, name=each.name) for each in services for reactor in each.reactors],
        [check for each in services for check in each.checks],
        installed_games(),
        {name: content_hash(blob) for name, blob in blobs.items()},
        {content_hash(blob): blob for blob in blobs.values()},
    )


class SeededSources(StoreSources):
    """The bundled content is always at hand, and entropy comes from the run's seed."""

    def __init__(self, system: System, chance: Random) -> None:
        self._system = system
        self._chance = chance
        self._current = dict(system.current)
        self.inputs = None

    def entropy(self) -> str:
        inputs = self.inputs or Inputs()
        self.inputs = Inputs(inputs.entropy or f"{self._chance.getrandbits(128):032x}", inputs.content)
        return super().entropy()

    def content(self, digest: str, shape: type[C]) -> C:
        decoded = self._system.decoded
        if (digest, shape) not in decoded:
            decoded[digest, shape] = msgspec.json.decode(self._system.blobs[digest], type=shape)
        return cast(C, decoded[digest, shape])
