"""Lists matches from their first and last records, so it needs neither a fold nor their games."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Literal

import msgspec
import structlog
from cachetools import FIFOCache
from redis.asyncio import Redis

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.streams.archived import Tombstone, tombstone_place
from runebus.bus.streams.reading import DamagedStream, newest_streams, open_archived, read_entries, stream_key
from runebus.iterators import pages_of
from runebus.store.connection import Entry
from runebus_contracts.match import KIND, MatchFinished, Origin, SeatOutcome, outcomes_of
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.match_decider import read_created

PAGE = 100
# Summaries of archived matches to keep in memory, since each costs the read of a file.
ARCHIVED_KEPT = 10_000

_RECORD = msgspec.json.Decoder(Record)

log = structlog.get_logger()


class Summary(msgspec.Struct, frozen=True):
    """Times are in ms since 1970. `ranks` and `reason` are null until the match has finished.

    `teams` has each seat's team, if the game has teams, and `outcomes` each seat's, once there is a result.
    A result that is `voided` counts for nothing.
    """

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
    teams: tuple[int, ...] = ()
    outcomes: tuple[SeatOutcome, ...] = ()
    voided: bool = False


class Annulment(msgspec.Struct, frozen=True):
    """Why a match counts for nothing. `by` is an actor, and `at` is in ms since 1970."""

    how: Literal["aborted", "voided"]
    at: int
    by: str
    reason: str


# By stream and tombstone, which names the very bytes that it was made from.
_archived: FIFOCache[tuple[str, bytes], Summary] = FIFOCache(ARCHIVED_KEPT)


async def newest_matches(redis: Redis, *, archived: bool = True) -> AsyncIterator[Summary]:
    """Without `archived`, only those in Redis: every running match, and the latest to finish."""
    async for page in pages_of(newest_streams(redis, KIND), PAGE):
        for summary in filter(None, await summaries(redis, page, archived=archived)):
            yield summary


async def summaries(redis: Redis, streams: list[str], *, archived: bool = True) -> list[Summary | None]:
    """None for a match that can't be read, and for one that is left out as archived."""
    pipeline = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.xrange(stream_key(stream), count=1)
        pipeline.xrevrange(stream_key(stream), count=1)
        pipeline.hget(*tombstone_place(stream))
    answers: list[Any] = await pipeline.execute(raise_on_error=False)
    found: dict[str, Summary | None] = {}
    in_files = {}
    for stream, *ends, tombstone in zip(streams, answers[::3], answers[1::3], answers[2::3], strict=True):
        if not tombstone:
            found[stream] = await _summarize(redis, stream, ends[0], ends[1], None)
        elif archived:
            in_files[stream] = _summarize(redis, stream, [], [], tombstone)
    found.update(zip(in_files, await asyncio.gather(*in_files.values()), strict=True))
    return [found.get(stream) for stream in streams]


async def _summarize(
    redis: Redis, stream: str, first: list[Entry], last: list[Entry], tombstone: bytes | None
) -> Summary | None:
    try:
        if isinstance(tombstone, bytes):
            return _archived.get((stream, tombstone)) or await _summarize_archived(redis, stream, tombstone)
        if not (first and last):
            # On its way back from the archive, a match can be missed in both places.
            first = last = [entry async for entry in read_entries(redis, stream)]
        return _summary(stream, _record(first[0]), _record(last[-1]))
    except (ValueError, LookupError, TypeError, DamagedStream, UnreadableFile) as error:
        log.warning("a match can't be read; `runebus audit` says why", stream=stream, cause=str(error))
        return None


async def _summarize_archived(redis: Redis, stream: str, tombstone: bytes) -> Summary:
    entries = (await open_archived(redis, stream, Tombstone.parse(tombstone))).entries
    summary = _archived[stream, tombstone] = _summary(stream, _record(entries[0]), _record(entries[-1]))
    return summary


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
        teams=created.teams,
        outcomes=outcomes_of(finished) if finished else (),
    )
