"""What matchmaking's commands share: sending, waiting for the sagas, and telling a result."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from runebus.bus.clock import partition_time, sources_for
from runebus.bus.content.sources import loading
from runebus.bus.job import Bus
from runebus.bus.worker.cache import load_aggregate
from runebus.cli.serving.services import client_with_services
from runebus.client import BusClient, Refused
from runebus.errors import RunebusError
from runebus.features.matchmaking.profiles import profile_stream, read_profile
from runebus.host.deployment import find_deployment
from runebus.host.games import installed_games
from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import partition_of
from runebus_contracts.match import NO_CONTEST
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.messages import Command
from runebus_contracts.record import Record
from runebus_domain import matchmaking
from runebus_domain.kernel.reaction import events_in
from runebus_domain.matchmaking.pairing.state import Pairing
from runebus_domain.matchmaking.profile.fair_play import time_left

T = TypeVar("T")

SERVICES = ("matchmaking", "match", "ledger", "gacha")
POLL_SECONDS = 0.05
KEEPS_PER_LIFETIME = 3


class Lobby:
    def __init__(self, bus: Bus, client: BusClient) -> None:
        self.redis = bus.redis
        self.client = client

    async def send(self, stream: str, command: Command, actor: str) -> Record:
        """Raises `Refused`."""
        record = await self.client.send(stream, command, actor=actor)
        if record.error is not None:
            raise Refused(record.error)
        return record

    async def ask(self, player: str, command: Command) -> Record:
        return await self.send(profile_stream(player), command, player)

    async def seat_for(self, issued: Record) -> messages.TicketMatched:
        """Keep the ticket alive until it has a match. If this is interrupted, the ticket is cancelled."""
        stream, player = issued.stream, issued.actor
        lifetime = (next(events_in(issued, messages.TicketIssued)).expires - issued.at) / 1000
        ending = asyncio.ensure_future(self._ending(issued))
        try:
            while not (await asyncio.wait([ending], timeout=lifetime / KEEPS_PER_LIFETIME))[0]:
                await self.client.send(stream, messages.KeepTicket(), actor=player)
        except asyncio.CancelledError:
            with suppress(RunebusError):
                await self.client.send(stream, messages.CancelTicket(), actor=player, timeout=3)
            raise
        finally:
            ending.cancel()
        return ending.result()

    async def _ending(self, issued: Record) -> messages.TicketMatched:
        async for record in self.client.follow(issued.stream, after=issued.version):
            for closed in events_in(record, messages.TicketClosed):
                raise Refused(Refusal(closed.code, closed.message))
            for matched in events_in(record, messages.TicketMatched):
                return matched
        raise AssertionError("following never ends")

    async def settled(self, match: str) -> Pairing:
        """Wait until the match's runes and trophies have been dealt with."""

        async def look() -> Pairing | None:
            pairing = (await load_aggregate(self.redis, matchmaking.PAIRING, pairing_of(match) or "")).state
            return pairing if pairing and pairing.step == "settled" else None

        return await self.wait_for(look, f"{match} is over")

    async def wait_for(self, look: Callable[[], Awaitable[T | None]], done_so_far: str) -> T:
        with suppress(TimeoutError):
            async with asyncio.timeout(self.client.timeout):
                while (found := await look()) is None:  # noqa: ASYNC110 - it is another process that acts
                    await asyncio.sleep(POLL_SECONDS)
                return found
        raise RunebusError(f"{done_so_far}, and the rest will follow when the services catch up")


@asynccontextmanager
async def open_lobby(bus: Bus) -> AsyncIterator[Lobby]:
    async with client_with_services(bus, *SERVICES) as client:
        yield Lobby(bus, client)


async def with_content(bus: Bus, read: Callable[[Any], T]) -> T:
    """Call `read` with sources that hold matchmaking's content and the games'."""
    return await loading(
        partial(read, sources_for(bus.redis, matchmaking.content_folders(installed_games())))
    )


async def profile_view(bus: Bus, player: str) -> matchmaking.ProfileView:
    profile = await read_profile(find_deployment().store(bus), player)
    return await with_content(bus, partial(matchmaking.view, profile, installed_games()))


async def ladder_wait(bus: Bus, view: matchmaking.ProfileView) -> str | None:
    """A sentence, if the player must still wait to join a ladder."""
    if (wait := view.ladder_wait) is None:
        return None
    if wait.until <= (now := await partition_time(bus.redis, partition_of(wait.match))):
        return None
    return f"Left {wait.match} early, and can join a ladder again in {time_left(wait.until, now)}."


def gains(result: messages.ResultRecorded) -> str:
    """Empty for a match that was played for nothing."""
    if result.outcome == NO_CONTEST:
        return "nothing gained or lost" + (", the stake returned" if result.stake else "")
    parts = [f"{result.runes:+,} runes"] if result.stake else []
    parts += [f"{result.loot:+,} loot"] if result.loot else []
    parts += [f"{result.trophies_change:+} trophies"] if result.mode == "ladder" else []
    return ", ".join(parts)
