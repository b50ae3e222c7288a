"""Reads matches from the store, step by step. It needs no worker."""

from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import Any, TypeAlias, cast

from redis.asyncio import Redis

from runebus.bus.budget.games import with_budget
from runebus.bus.content.sources import StoreSources, loading
from runebus.bus.content.store import ContentStore
from runebus.bus.streams import reading as streams
from runebus.bus.streams.folding import Fold, Step, replay
from runebus.bus.streams.following import follow_stream
from runebus.errors import RunebusError
from runebus.host.games import installed_games
from runebus_contracts.match import KIND
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.opening import pinned_content
from runebus_domain.kernel.versions import game_of

MatchStep: TypeAlias = Step[Match]


def check_version(stream: str, version: int | None, last: int) -> None:
    if version is not None and not 1 <= version <= last:
        raise RunebusError(f"{stream} has versions 1 to {last}, not {version}")


class MatchReader:
    def __init__(self, redis: Redis, games: Mapping[str, AnyGame] | None = None) -> None:
        self._redis = redis
        self._decider = MatchDecider(installed_games() if games is None else games)
        self._sources = StoreSources(redis, ContentStore(redis))

    def game(self, match: Match) -> AnyGame:
        return with_budget(game_of(self._decider.games, match.created))

    async def content(self, match: Match) -> Any:
        return await loading(partial(pinned_content, self.game(match), match.created.content, self._sources))

    async def last_version(self, stream: str) -> int:
        """Raises if there is no such match."""
        version = await streams.stream_version(self._redis, stream)
        if not (version and stream.startswith(f"{KIND}.")):
            raise RunebusError(f"there is no match {stream}; `runebus matches` lists them")
        return version

    async def replay(self, stream: str, until: int | None = None) -> AsyncIterator[MatchStep]:
        check_version(stream, until, await self.last_version(stream))
        async for step in replay(self._redis, self._decider, stream, until):
            yield cast(MatchStep, step)

    async def step_at(self, stream: str, version: int | None = None) -> MatchStep:
        """By default, the latest."""
        step = None
        if stream.startswith(f"{KIND}."):
            step = await Fold(self._decider, stream, None).catch_up(self._redis, version)
        if step is None or version not in (None, step.record.version):
            check_version(stream, version, await self.last_version(stream))
            raise streams.DamagedStream(
                stream, step.record.version + 1 if step else 1, "the record is missing"
            )
        return cast(MatchStep, step)

    async def steps_after(self, after: MatchStep) -> list[MatchStep]:
        """The later steps that are stored by now."""
        stream, version = after.record.stream, after.record.version
        entries = streams.read_entries(self._redis, stream, version)
        steps = Fold(self._decider, stream, after.state, version).steps(entries)
        return [cast(MatchStep, step) async for step in steps]

    async def latest_since(self, step: MatchStep) -> MatchStep | None:
        """The latest step, by way of an earlier one. None if the store has lost that, as a failover can."""
        stream, version = step.record.stream, step.record.version
        entries = [entry async for entry in streams.read_entries(self._redis, stream, version - 1)]
        if not entries or streams.read_record(stream, version, entries[0]) != step.record:
            return None
        return cast(
            MatchStep, Fold(self._decider, stream, step.state, version).take_page(entries[1:]) or step
        )

    async def follow(self, after: MatchStep) -> AsyncIterator[MatchStep]:
        """Each later step as it comes, to the end of the match."""
        if after.state.finished is not None:
            return
        stream, version = after.record.stream, after.record.version
        entries = follow_stream(self._redis, stream, version)
        async for step in Fold(self._decider, stream, after.state, version).steps(entries):
            assert step.state is not None
            yield cast(MatchStep, step)
            if step.state.finished is not None:
                return
