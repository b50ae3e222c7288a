"""The bus for a service's tests. docs/services/testing.md shows its use."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.host.checks import check_services
from runebus.host.deployment import INFRASTRUCTURE, Deployment, find_deployment
from runebus.host.games import GAMES
from runebus.host.services import adapted, load_service, service_entry_points
from runebus.matches.service import match_service
from runebus.testing.simulation.faults import FaultOptions
from runebus.testing.simulation.process import TICK_MS
from runebus.testing.simulation.scenes import SCENES_PER_RUN, play_scenes, scenes_of
from runebus.testing.simulation.verdict import RunVerdict
from runebus.testing.simulation.world import World
from runebus_contracts.accounts import Change as AccountChange
from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command
from runebus_contracts.record import Record
from runebus_domain.kernel.game import AnyGame


class SimulatedBus:
    """Runs services' real workers, reactors and watches in memory, on a virtual clock.

    It runs `services`, the installed ones that they require, and matches; or, given none, all that are
    installed. `without` names reactors and watches to leave out. The same `seed` always gives the same run.
    """

    def __init__(
        self,
        *services: Service,
        games: Sequence[AnyGame] | None = None,
        seed: int = 0,
        faults: bool = False,
        without: Collection[str] = (),
    ) -> None:
        deployment = _deployment(services, games)
        _check_names(deployment, without)
        self._world = World(deployment, seed, FaultOptions() if faults else None, without, tracing=True)

    @property
    def now(self) -> int:
        """In ms since 1970."""
        return self._world.loop.now

    @property
    def trace(self) -> str:
        """A line for each command, record and fault so far."""
        return "\n".join(self._world.chance.trace or ())

    def send(
        self,
        stream: str,
        command: Command | Mapping[str, Any],
        *,
        actor: str,
        id: str | None = None,
        expect: int | None = None,
    ) -> Record:
        """Run until the command has its record, which may be a refusal. Its reactions may come later."""
        world, answers = self._world, list[Record]()
        world.decider_of(stream)
        body = msgspec.to_builtins(command)
        checked = read_envelope(msgspec.json.encode(Envelope(id or "new", stream, actor, body, expect)))
        if isinstance(checked, Refusal):
            raise RunebusError(f"the command can't be sent: {checked.message}")
        world.chance.begin_storm()
        world.senders.send(Envelope(id or "", stream, actor, body, expect), answers.append)
        world.run(lambda: bool(answers))
        if not answers:
            raise RunebusError(f"the command to {stream} got no answer")
        return answers[0]

    def announce(self, player: str, change: AccountChange) -> None:
        """Tell the services that a player was named, suspended, reinstated or erased, and run until quiet."""
        self._world.chance.begin_storm()
        self._world.announce(player, change)
        self.run_until_quiet()

    def run_until_quiet(self) -> None:
        """Until every command, and all that follows from it, is dealt with. It waits for no alarm."""
        self._world.run()

    def advance(self, seconds: float) -> None:
        """Let that much time pass, ringing the alarms that fall due, and run until quiet."""
        if seconds < 0:
            raise RunebusError(f"time can't go back by {-seconds} s")
        # The loop runs for as long as a timer is waiting.
        self._world.loop.after(round(seconds * 1000), lambda: None)
        self._world.run(alarms_until=self.now + round(seconds * 1000) + TICK_MS)

    def state(self, stream: str) -> Any:
        """Folded from what is stored now. A stream with no record has its decider's initial state."""
        return self._world.state(stream)

    def streams(self, kind: str) -> list[str]:
        """Those of the kind that have a record."""
        return [stream for stream in self._world.streams() if stream.startswith(f"{kind}.")]

    def records(self, stream: str) -> list[Record]:
        """The stream's accepted commands, oldest first."""
        self._world.decider_of(stream)
        return [
            msgspec.json.decode(each.fields[b"json"], type=Record) for each in self._world.entries(stream)
        ]

    def audit(self) -> list[str]:
        """Run until quiet, and list what the services' checks find, any crash and any lost command."""
        self.run_until_quiet()
        return RunVerdict(self._world).failures

    def play_scenes(self, count: int = SCENES_PER_RUN) -> list[str]:
        """Play some of the services' scenes to their end. Returns the audit, with what is unfinished."""
        scenes = scenes_of(self._world.deployment)
        play_scenes(self._world, scenes, count)
        return RunVerdict(self._world, scenes).failures


def _deployment(given: Sequence[Service], games: Sequence[AnyGame] | None) -> Deployment:
    if not given and games is None:
        return find_deployment()
    if wrong := [each for each in given if not isinstance(each, Service)]:
        raise RunebusError(f"SimulatedBus takes Service values, and not a {type(wrong[0]).__name__}")
    by_name = GAMES if games is None else {game.name: game for game in games}
    services = list(given) or list(find_deployment().services.values())[1:]
    # The list grows as it is read, so that what a required service requires is found too.
    for service in services:
        for name in service.requires:
            if name in service_entry_points() and all(each.name != name for each in services):
                services.append(load_service(name))
    services.insert(0, match_service(by_name))
    check_services(services, INFRASTRUCTURE)
    names = [service.name for service in services]
    return Deployment([adapted(service, names) for service in services], by_name)


def _check_names(deployment: Deployment, without: Collection[str]) -> None:
    services = deployment.services.values()
    known = {
        each.name or service.name for service in services for each in (*service.reactors, *service.watches)
    }
    if unknown := sorted(set(without) - known):
        raise RunebusError(
            f"no reactor or watch is called {unknown[0]!r}; there are: {', '.join(sorted(known))}"
        )
