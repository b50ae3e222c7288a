"""The games and services that a process works with."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from runebus.bus.job import Bus
from runebus.bus.upgrades.releases import Release, versions_of
from runebus.errors import RunebusError
from runebus.extension.players import OWNER
from runebus.extension.service import Aggregate, Service
from runebus.extension.store import Store
from runebus.host.checks import check_services
from runebus.host.choice import games_named, hidden_by
from runebus.host.content.loading import BundledContent
from runebus.host.games import GAMES
from runebus.host.services import adapted, left_out, load_service, service_entry_points, service_names
from runebus.matches.service import match_service
from runebus_contracts.match import KIND as MATCH
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Decider
from runebus_domain.kernel.game import AnyGame

ANALYTICS, ARCHIVE, GATEWAY = "analytics", "archive", "gateway"
# These serve every other service's streams, and have none of their own.
INFRASTRUCTURE = (ANALYTICS, ARCHIVE, GATEWAY)


class Deployment:
    """`names` are all that `up` runs: the `services` and the infrastructure, less any in `without`.

    `games` are all that are installed, since history needs them. Players have the `offered` ones.
    """

    def __init__(
        self,
        services: Iterable[Service],
        games: Mapping[str, AnyGame] = GAMES,
        without: Collection[str] = (),
        hidden: Collection[str] = (),
    ) -> None:
        self.services = {service.name: service for service in services}
        self.games = games
        self.hidden = frozenset(hidden)
        self.without = frozenset(without)
        self.names = [name for name in (*self.services, *INFRASTRUCTURE) if name not in without]

    @cached_property
    def offered(self) -> Mapping[str, AnyGame]:
        return {name: game for name, game in self.games.items() if name not in self.hidden}

    @cached_property
    def aggregates(self) -> Mapping[str, Aggregate]:
        """By kind."""
        return {each.kind: each for service in self.services.values() for each in service.aggregates}

    @property
    def owned_kinds(self) -> list[str]:
        """Those of which each player has one stream of their own."""
        return [
            kind for kind, each in self.aggregates.items() if each.players and each.players.members is OWNER
        ]

    @property
    def deciders(self) -> list[Decider[Any]]:
        return [aggregate.decider for aggregate in self.aggregates.values()]

    @cached_property
    def release(self) -> Release:
        return Release(cache(lambda: versions_of(self.deciders)))

    @property
    def checks(self) -> list[Callable[[], Check]]:
        return [check for service in self.services.values() for check in service.checks]

    @cached_property
    def content(self) -> Mapping[str, ContentFolder[Any]]:
        games = {name: game.content for name, game in self.games.items() if game.content is not None}
        return games | {
            name: folder for each in self.services.values() for name, folder in each.content.items()
        }

    @cached_property
    def bundled(self) -> BundledContent:
        return BundledContent(self.content)

    def with_content(self, project: Path) -> "Deployment":
        """The same, with this folder as its project's content."""
        other = Deployment(self.services.values(), self.games, self.without, self.hidden)
        other.bundled = BundledContent(self.content, project)
        return other

    def store(self, bus: Bus) -> Store:
        return Store(bus, self.games, self.bundled, self.hidden, self)


def find_deployment(
    without: Collection[str] | None = None, games: Collection[str] | None = None
) -> Deployment:
    """What is installed, less what RUNEBUS_WITHOUT or `without` names. Raises if a service is unsound.

    It offers the games that RUNEBUS_GAMES or `games` names, or else all.
    """
    hidden = hidden_by(games_named() if games is None else games)
    return _deployment(left_out() if without is None else frozenset(without), hidden)


@cache
def _deployment(without: frozenset[str], hidden: frozenset[str]) -> Deployment:
    known = (MATCH, *service_entry_points(), *INFRASTRUCTURE)
    if unknown := sorted(without.difference(known)):
        raise RunebusError(f"no service is called {unknown[0]!r}; there are: {', '.join(known)}")
    found = [match_service(), *map(load_service, service_names(without))]
    services = [adapted(service, [each.name for each in found]) for service in found]
    check_services(services, INFRASTRUCTURE)
    return Deployment(services, GAMES, without, hidden)
