"""Lists matches from their first and last records, so it needs neither a fold nor their games."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Literal

import msgspec
import structlog
from redis.asyncio import Redis

from runebus.bus.connection import Entry
from runebus.bus.streams import DamagedStream, newest_streams, read_entries, stream_key
from runebus_contracts.match import KIND, MatchFinished, Origin
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.match_decider import read_created

PAGE = 100

_RECORD = msgspec.json.Decoder(Record)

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
    pipeline = redis.pipeline()
    for stream in streams:
        pipeline.xrange(stream_key(stream), count=1)
        pipeline.xrevrange(stream_key(stream), count=1)
    ends: list[Any] = await pipeline.execute(raise_on_error=False)
    found = await asyncio.gather(*map(partial(_summarize, redis), streams, ends[::2], ends[1::2]))
    return [summary for summary in found if summary is not None]


async def _summarize(redis: Redis, stream: str, first: list[Entry], last: list[Entry]) -> Summary | None:
    try:
        if not first:
            first = last = [entry async for entry in read_entries(redis, stream)]
        return _summary(stream, _record(first[0]), _record(last[-1]))
    except (ValueError, LookupError, TypeError, DamagedStream) as error:
        log.warning("a match can't be read; `runebus audit` says why", stream=stream, cause=str(error))
        return None


def _record(entry: Entry) -> Record:
    return decode_record(entry[1][b"json"], _RECORD)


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
