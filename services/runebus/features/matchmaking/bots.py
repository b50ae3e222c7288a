"""The server's bots: a watch of the match logs that answers with a seat's ordinary commands."""

import asyncio

import msgspec
import structlog
from cachetools import FIFOCache, LRUCache
from redis.exceptions import RedisError

from runebus.extension import MatchStep, Store, Watcher
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record
from runebus_domain.kernel import RulesNotInstalled, game_of
from runebus_domain.matchmaking.bot_seats import next_bot_move

NAME = "bots"
MAX_IGNORED = 100_000

_FINISHED = type_name(match.MatchFinished)

log = structlog.get_logger()


class Bots(Watcher):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # The latest step of each match seen that has bots.
        self._matches: LRUCache[str, MatchStep] = LRUCache(max(store.cache_size, 1))
        self._without_bots: FIFOCache[bytes, None] = FIFOCache(MAX_IGNORED)

    def ignores(self, stream: bytes) -> bool:
        return stream in self._without_bots

    async def on_records(self, records: list[Record]) -> None:
        latest = {record.stream: record for record in records}
        outbox: list[Envelope] = []
        for stream, record in latest.items():
            try:
                if record.events[-1]["type"] == _FINISHED:
                    self._matches.pop(stream, None)
                elif record.version == 1 and not record.events[0].get("bots"):
                    self._ignore(stream)
                elif (step := await self._step(stream)) and (move := await self._move(step)):
                    outbox.append(move)
                    await asyncio.sleep(0)  # Thinking takes a while, and leases must be renewed.
            except (RedisError, OSError):
                self._matches.clear()
                self._without_bots.clear()
                raise
            except RulesNotInstalled:
                raise
            except Exception as crash:
                # One match must not stop the others' bots. Its turn timer will end it.
                log.error("a bot can't move", stream=stream, version=record.version, cause=repr(crash))
                await asyncio.sleep(0)
        await self.store.publish(outbox)

    async def _step(self, stream: str) -> MatchStep | None:
        """The match as it is now, which may be further on than the log has been read."""
        step = self._matches.get(stream)
        if step is not None and await self.store.still_has(step.record):
            step = (await self.store.matches.steps_after(step) or [step])[-1]
        # A step that is no longer stored was lost in a rollback of the store.
        elif step is not None or await self._has_bots(stream):
            step = await self.store.matches.step_at(stream)
        else:
            self._ignore(stream)
            return None
        self._matches[stream] = step
        return step

    def _ignore(self, stream: str) -> None:
        self._without_bots[stream.encode()] = None

    async def _has_bots(self, stream: str) -> bool:
        async for first in self.store.records(stream, until=1):
            return any(first.events[0].get("bots", ()))
        return False

    async def _move(self, step: MatchStep) -> Envelope | None:
        state, stream, version = step.state, step.record.stream, step.record.version
        game, content = game_of(self.store.games, state.created), await self.store.matches.content(state)
        move = self.store.within_budget(
            step.record, f"{game.name} bot", lambda: next_bot_move(game, state, version, content)
        )
        if move is None:
            return None
        seat, command = move
        # If somebody else moves first this is refused, and their record brings the bot back to look again.
        return Envelope(
            f"{NAME}:{version}",
            stream,
            state.created.seats[seat],
            msgspec.to_builtins(command),
            expect=version,
        )
