"""Copies a partition's log to the archive, and trims it and the commands behind all who read them."""

import asyncio
from typing import Any

import structlog
from redis.asyncio import Redis

from runebus.archive.archiver.claims import FileClaim, call
from runebus.archive.archiver.groups import TRIM_SHARE, memory_share, needs_of_groups
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.archive.storage.sealed import fingerprint, seal
from runebus.bus.cursor import START
from runebus.bus.job import Bus
from runebus.bus.leases.registry import registered_assignments, still_wanted
from runebus.bus.streams.archived import SEGMENT, Segment, segment_name
from runebus.errors import RunebusError
from runebus.operations.processes import expected_services, living_processes
from runebus.store.connection import Entry, id_before, order_of, read_range, scan_entries
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import DUTIES, PartitionKeys

SEGMENT_ENTRIES = 10_000
SEGMENT_BYTES = 16 * 2**20

log = structlog.get_logger()


async def copy_segment(bus: Bus, partition: Partition, aged: int) -> bool:
    """Once an entry from before the time `aged` is uncopied, copy it and those after it. Says if it did."""
    redis, key, keys = bus.redis, PartitionKeys(partition).log, ArchiveKeys(partition)
    after = await _field(redis, keys.progress, "copied") or START
    if not await read_range(redis, key, f"({after}", str(aged), 1):
        return False
    newest = await _last_until(redis, key, "+")
    if newest is None or (turn := await FileClaim.take(bus, partition)) is None:
        return False
    entries: list[Entry] = []
    size = 0
    async for entry in scan_entries(redis, key, f"({after}", newest, page=500):
        entries.append(entry)
        size += sum(map(len, entry[1].values()))
        if len(entries) >= SEGMENT_ENTRIES or size >= SEGMENT_BYTES:
            break
    if not entries:
        return False
    data = turn.sign(await asyncio.to_thread(seal, SEGMENT, Segment(after, entries)))
    last, mark = entries[-1][0].decode(), fingerprint(data)
    await turn.store(segment_name(partition, last, mark), data)
    return bool(await turn.commit("copied", [keys.segments], after, last))


async def trim(
    redis: Redis, partition: Partition, now: int, settings: ArchiveSettings, *, is_full: bool = False
) -> bool:
    """Cursors only move on, so a floor worked out here stays safe. A reader that joins later catches up.

    Returns whether it took entries from a group to free memory, and so may have to take more.
    """
    keys, archive = PartitionKeys(partition), ArchiveKeys(partition)
    if (copied := await _field(redis, archive.progress, "copied")) is None:
        return False
    await _note_settings(redis, partition, settings)
    old_floor = await _field(redis, archive.progress, "floor") or START
    bounds = [copied, _end_of(now - settings.retain_seconds * 1000)]
    # In a full store a reactor can't publish, and so would never pass the entries that fill it.
    if not is_full:
        bounds += (await reader_positions(redis, partition)).values()
    needs = await needs_of_groups(redis, keys.log)
    given_up = START
    if settings.group_lag_seconds is not None:
        given_up = _end_of(now - settings.group_lag_seconds * 1000)
    elif needs and await memory_share(redis, keys.log) >= TRIM_SHARE:
        # One file's worth at a time, so that a group loses no more than it must.
        for last, _ in await read_range(redis, archive.segments, f"({old_floor}", "+", 1):
            given_up = last.decode()
    bounds += [max(needed, given_up, key=order_of) for needed in needs.values()]
    floor = await _last_until(redis, keys.log, min(bounds, key=order_of))
    if floor is None or floor == old_floor:
        return False
    passed = {group: needed for group, needed in needs.items() if order_of(needed) < order_of(floor)}
    for group, needed in passed.items():
        if not await redis.hexists(archive.overtaken, group):
            name = group.decode(errors="replace")
            log.warning("a consumer group is left behind", group=name, key=keys.log, first_missed=needed)
    missed: list[str | bytes] = [word for pair in passed.items() for word in pair]
    await call(redis, partition, "trim", [keys.log, keys.commands, archive.overtaken], floor, *missed)
    return floor == given_up


async def _note_settings(redis: Redis, partition: Partition, settings: ArchiveSettings) -> None:
    """For `archive status`, which warns of a group before its entries go."""
    for name in ("retain_seconds", "group_lag_seconds"):
        value = "" if (seconds := getattr(settings, name)) is None else str(seconds)
        if value != (await _field(redis, ArchiveKeys(partition).progress, name) or ""):
            await call(redis, partition, "note", [], name, value)


async def reader_positions(redis: Redis, partition: Partition) -> dict[str, str]:
    """The cursor of each job for which Redis keeps the partition's log.

    A job of a service that is switched off isn't one. It catches up from the archive if it returns.
    """
    keys, registered = PartitionKeys(partition), await registered_assignments(redis)
    wanted = still_wanted(registered, expected_services(await living_processes(redis)))
    return {
        each.job: await _field(redis, each.position, "cursor") or START
        for each in registered
        # A program of the user's own may run a job, and not be in the roster.
        if each.source == keys.log and (each in wanted or await redis.exists(keys.lease(each.job)))
    }


async def forget_reader(redis: Redis, job: str) -> None:
    """Stop keeping logs for a job that no longer runs. Its cursors stay, so it can yet catch up."""
    assignments = [
        assignment
        for assignment in await registered_assignments(redis)
        if assignment.source == PartitionKeys(assignment.partition).log
    ]
    if not (own := [assignment for assignment in assignments if assignment.job == job]):
        known = ", ".join(sorted({assignment.job for assignment in assignments})) or "none"
        raise RunebusError(f"no reader is called {job!r}; there are: {known}")
    if any([await redis.exists(PartitionKeys(assignment.partition).lease(job)) for assignment in own]):
        raise RunebusError(f"{job} is running; stop it first")
    await redis.hdel(DUTIES, *(f"{job} {assignment.partition}" for assignment in own))


async def _last_until(redis: Redis, key: str, bound: str) -> str | None:
    found: Any = await redis.xrevrange(key, bound, "-", 1)
    return str(found[0][0].decode()) if found else None


async def _field(redis: Redis, key: str, name: str) -> str | None:
    value: Any = await redis.hget(key, name)
    return None if value is None else str(value.decode())


def _end_of(millisecond: float) -> str:
    return id_before(str(max(int(millisecond), 0) + 1))
