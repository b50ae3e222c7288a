"""Lists matches from their first and last records, so it needs neither a fold nor their games."""

from collections.abc import AsyncIterator
from typing import Any, Literal

import msgspec
import structlog
from redis.asyncio import Redis

from runebus.bus.connection import Entry
from runebus.bus.streams import newest_streams, stream_key
from runebus_contracts.match import KIND, MatchFinished, Origin
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record
from runebus_domain.kernel.match_decider import read_created

PAGE = 100

log = structlog.get_logger()


class Summary(msgspec.Struct, frozen=True):
    """Times are in ms since 1970. `ranks` and `reason` are null until the match has finished."""

    stream: str
    game: str
    status: Literal["running", "finished"]
    seats: tuple[str, ...]
    rated: bool
    origin: Origin | None
    version: int
    created_at: int
    updated_at: int
    ranks: tuple[int, ...] | None
    reason: str | None


async def newest_matches(redis: Redis) -> AsyncIterator[Summary]:
    page: list[str] = []
    async for stream in newest_streams(redis, KIND):
        page.append(stream)
        if len(page) == PAGE:
            for summary in await _summaries(redis, page):
                yield summary
            page = []
    for summary in await _summaries(redis, page):
        yield summary


async def _summaries(redis: Redis, streams: list[str]) -> list[Summary]:
    pipeline = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.xrange(stream_key(stream), count=1)
        pipeline.xrevrange(stream_key(stream), count=1)
    ends: list[Any] = await pipeline.execute(raise_on_error=False)
    summaries = []
    for stream, first, last in zip(streams, ends[::2], ends[1::2], strict=True):
        try:
            summaries.append(_summary(stream, _record(first[0]), _record(last[0])))
        except (ValueError, LookupError, TypeError):
            log.warning("a match can't be read; `runebus audit` says why", stream=stream)
    return summaries


def _record(entry: Entry) -> Record:
    return msgspec.json.decode(entry[1][b"json"], type=Record)


def _summary(stream: str, first: Record, last: Record) -> Summary:
    created = read_created(msgspec.json.encode(first.events[:1]))
    has_finished = bool(last.events) and last.events[-1]["type"] == type_name(MatchFinished)
    finished = msgspec.convert(last.events[-1], MatchFinished) if has_finished else None
    return Summary(
        stream=stream,
        game=created.game,
        status="finished" if finished else "running",
        seats=created.seats,
        rated=created.rated,
        origin=created.origin,
        version=last.version,
        created_at=first.at,
        updated_at=last.at,
        ranks=finished.ranks if finished else None,
        reason=finished.reason if finished else None,
    )
