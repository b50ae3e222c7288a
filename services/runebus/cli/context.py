"""What a service's command works with: the store, and a client whose commands get answered."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import AsyncExitStack, suppress
from typing import Any, TypeVar

from runebus.bus.job import Bus
from runebus.cli.flags import players
from runebus.cli.flags import store as store_flags
from runebus.cli.flags.common import on_record
from runebus.cli.flags.store import StoreFlags
from runebus.cli.running import running_deployment
from runebus.cli.serving.services import jobs_named, refuse_to_strand_as_standby
from runebus.client import BusClient, Refused
from runebus.errors import RunebusError
from runebus.extension.actions import Action, Fields
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.players import require_recipient
from runebus.gateway.actions.runner import ActionRunner, Staff
from runebus.host.deployment import Deployment
from runebus.host.running import hosting
from runebus_contracts.actions import ActionResult
from runebus_contracts.messages import Command, type_name
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record

F = TypeVar("F", bound=Fields)
T = TypeVar("T")

POLL_SECONDS = 0.05


class CliContext:
    """`run` makes it. `store` reads, and `send` writes."""

    def __init__(
        self, bus: Bus, deployment: Deployment, services: Collection[str] | None, stack: AsyncExitStack
    ) -> None:
        self.store = deployment.store(bus)
        # The names of the deployment's services.
        self.services = list(deployment.services)
        # For the core's own commands.
        self.bus = bus
        self.deployment = deployment
        awaited = [name for name, each in deployment.services.items() if each.run_by_commands]
        self._to_run = awaited if services is None else services
        self._stack = stack
        self._client: BusClient | None = None
        self._connecting = asyncio.Lock()

    async def client(self, *, leave_stranded: bool = False, of: Collection[str] | None = None) -> BusClient:
        """From the first call, this process runs any of the command's services that no server is running.

        That is refused if it would strand live matches, unless they may be left so. `of` names the
        services, where that is known only by now.
        """
        async with self._connecting:
            if self._client is None:
                self._to_run = self._to_run if of is None else of
                if not leave_stranded:
                    await refuse_to_strand_as_standby(self.bus, self.deployment, self._to_run)
                jobs = [job for name in self._to_run for job in jobs_named(name, self.bus, self.deployment)]
                await self._stack.enter_async_context(hosting(self.bus, jobs, standby=True))
                self._client = await self._stack.enter_async_context(BusClient(self.bus.url))
        return self._client

    async def find_player(self, name: str, *, may_be_new: bool = False) -> str:
        """The actor, for an account's name or an actor. It must exist, unless it `may_be_new`."""
        return await players.find_player(
            self.store.redis, self.deployment.owned_kinds, name, may_be_new=may_be_new
        )

    async def names(self, players: Collection[str]) -> dict[str, str | None]:
        """None for a guest, and for a player who is erased."""
        return await Directory(self.store.redis).names(list(players), suspended=True)

    async def send(
        self, stream: str, command: Command | Mapping[str, Any], *, actor: str, id: str | None = None
    ) -> Record:
        """Wait for the command's record. Raises `Refused`."""
        if (kind := stream.partition(".")[0]) not in self.deployment.aggregates:
            raise RunebusError(f"the deployment has no service for the kind {kind}")
        record = await (await self.client()).send(stream, command, actor=actor, id=id)
        if record.error is not None:
            raise Refused(record.error)
        return record

    async def send_to_player(
        self, player: str, kind: str, command: Command, *, by: str | None = None, id: str | None = None
    ) -> Record:
        """Send to the player's own stream of a kind: as that player, or else as the operator `by`."""
        if by is not None:
            await require_recipient(self.store.redis, self.deployment.owned_kinds, player, type_name(command))
        return await self.send(stream_of(player, kind), command, actor=by or player, id=id)

    async def act(
        self, action: Action[F], subject: str, fields: F, *, by: str | None, why: str, id: str | None = None
    ) -> ActionResult:
        """Do an operator's action as the console does, and log it. `by` is as the flag gave it."""
        return await self.actions(by).run(action, subject, fields, why, id)

    def actions(self, by: str | None) -> ActionRunner:
        return ActionRunner(self.bus, self.deployment, self.store, self.client, Staff(on_record(by)))

    async def wait_for(self, look: Callable[[], Awaitable[T | None]], done_so_far: str) -> T:
        """Call `look` until it finds something. A timeout's error begins with `done_so_far`."""
        client = await self.client()
        with suppress(TimeoutError):
            async with asyncio.timeout(client.timeout):
                while (found := await look()) is None:  # noqa: ASYNC110 - it is another process that acts
                    await asyncio.sleep(POLL_SECONDS)
                return found
        raise RunebusError(f"{done_so_far}, and the rest will follow when the services catch up")

    async def play(self, match: str, seat: int) -> bool:
        """Let the user play a seat in the terminal. Returns False if they leave before the end."""
        # Few commands need these.
        from runebus.cli.play.console_match import HUMAN, ConsoleMatch
        from runebus.cli.play.keyboard import Keyboard
        from runebus.matches.live import LiveMatch

        live = await LiveMatch.open(await self.client(), self.store.matches, match)
        seats = [HUMAN if each == seat else None for each in range(len(live.match.created.seats))]
        await ConsoleMatch(self.store, live, seats, None, Keyboard()).run()
        return live.match.finished is not None


def run(
    flags: StoreFlags, work: Callable[[CliContext], Awaitable[T]], *, services: Collection[str] | None = None
) -> T:
    """Run `work` against the store. `services` are those that its commands need: by default, all."""

    async def connected(bus: Bus) -> T:
        deployment = await running_deployment(bus)
        if missing := [name for name in services or () if name not in deployment.services]:
            raise RunebusError(f"the deployment leaves out {missing[0]}, which this command needs")
        async with AsyncExitStack() as stack:
            return await work(CliContext(bus, deployment, services, stack))

    return store_flags.run(flags, connected)
