"""The server's bots: an observer of the match logs that answers with a seat's ordinary commands."""

import asyncio
from collections import OrderedDict

import msgspec
import structlog
from redis.exceptions import RedisError

from runebus.bus.budget import GUARD
from runebus.extension import Store, Watcher
from runebus.matches.reader import MatchStep
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, StoredRecord
from runebus_domain.kernel.match_decider import read_created
from runebus_domain.matchmaking.bot_seats import next_bot_move

NAME = "bots"
BOTLESS_KEPT = 100_000

_FINISHED = type_name(match.MatchFinished)

log = structlog.get_logger()


class Bots(Watcher):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # The latest step of each match seen that has bots.
        self._matches: OrderedDict[str, MatchStep] = OrderedDict()
        self.botless: set[bytes] = set()

    def ignores(self, stream: bytes) -> bool:
        return stream in self.botless

    async def on_records(self, records: list[Record]) -> None:
        latest = {record.stream: record for record in records}
        outbox: list[Envelope] = []
        for stream, record in latest.items():
            try:
                if record.events[-1]["type"] == _FINISHED:
                    self._matches.pop(stream, None)
                elif record.version == 1 and not record.events[0].get("bots"):
                    self._pass_over(stream)
                elif (step := await self._step(stream)) and (move := await self._move(step)):
                    outbox.append(move)
                    await asyncio.sleep(0)  # Thinking takes a while, and leases must be renewed.
            except (RedisError, OSError):
                self._matches.clear()
                self.botless.clear()
                raise
            except Exception as crash:
                # One match must not stop the others' bots. Its turn timer will end it.
                log.error("a bot can't move", stream=stream, version=record.version, cause=repr(crash))
                await asyncio.sleep(0)
        await self.store.publish(outbox)

    async def _step(self, stream: str) -> MatchStep | None:
        """The match as it is now, which may be further on than the log has been read."""
        step = self._matches.get(stream)
        if step is not None and await self._record_at(stream, step.record.version) == step.record:
            step = (await self.store.matches.steps_after(step) or [step])[-1]
        # A step that is no longer stored was lost in a rollback of the store.
        elif step is not None or await self._has_bots(stream):
            step = await self.store.matches.step_at(stream)
        else:
            self._pass_over(stream)
            return None
        self._matches[stream] = step
        self._matches.move_to_end(stream)
        if len(self._matches) > self.store.cache_size:
            self._matches.popitem(last=False)
        return step

    def _pass_over(self, stream: str) -> None:
        if len(self.botless) >= BOTLESS_KEPT:
            self.botless.clear()
        self.botless.add(stream.encode())

    async def _has_bots(self, stream: str) -> bool:
        first = await self._record_at(stream, 1)
        return first is not None and any(read_created(first.events).bots)

    async def _record_at(self, stream: str, version: int) -> StoredRecord | None:
        records = [record async for record in self.store.records(stream, version - 1, version)]
        return records[0] if records else None

    async def _move(self, step: MatchStep) -> Envelope | None:
        state, stream, version = step.state, step.record.stream, step.record.version
        game, content = self.store.games[state.created.game], await self.store.matches.content(state)
        move = GUARD.run(
            stream, version, f"{game.name} bot", None, next_bot_move, game, state, version, content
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
