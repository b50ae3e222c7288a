"""The state of a running system, read from its store in a time that doesn't grow with its history."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct
from redis.asyncio import Redis

from runebus.archive.status import archive_status
from runebus.bus.clock import partition_time, store_time
from runebus.bus.leases.registry import Assignment, registered_assignments, services_of_kinds, still_wanted
from runebus.bus.partitions import partition_count, partitions_of
from runebus.operations.dead_letters import dead_letters
from runebus.operations.processes import living_processes
from runebus.operations.server import Server, describe_primaries, fullest
from runebus.operations.verdict import HealthProblem, Lag, ServiceState, Stuck, problems_of, service_states
from runebus.store.connection import Entry, read_range
from runebus.store.topology import unconfirmed
from runebus_contracts.envelope import salvage_address
from runebus_contracts.ids import STREAM
from runebus_contracts.keys import PartitionKeys

MAX_BACKLOG_COUNTED = 1_000
MAX_STUCK_LISTED = 100
MAX_LETTERS_READ = 1_000
STUCK_SECONDS = 60


class Status(Struct, frozen=True):
    """It is `ok` if there are no `problems`. `at` is the store's time, and `server` the fullest primary."""

    ok: bool
    problems: list[HealthProblem]
    at: int
    services: list[ServiceState]
    server: Server
    partitions: int
    jobs: list[Lag] = msgspec.field(name="duties")
    dead_letters: dict[str, int]
    stuck: list[Stuck]
    warnings: list[str]
    primaries: list[Server]


async def read_status(
    redis: Redis,
    stuck_seconds: float = STUCK_SECONDS,
    installed: Mapping[str, Sequence[Assignment]] | None = None,
) -> Status:
    """`installed` has the caller's services and their assignments, for any that has never run."""
    servers, warnings = await describe_primaries(redis)
    # It must answer most of all when a replica is missing.
    redis, installed = unconfirmed(redis), installed or {}
    warnings += (await archive_status(redis)).warnings
    now = await store_time(redis)
    services = service_states(await living_processes(redis), installed)
    known = [*await registered_assignments(redis), *chain(*installed.values())]
    deciders = services_of_kinds(known)
    # A service that has been left out is waited for no longer.
    wanted = still_wanted(known, {service.name for service in services})
    assignments = {(assignment.job, assignment.number): assignment for assignment in wanted}

    jobs, stuck = [], []
    for _, assignment in sorted(assignments.items()):
        lag, oldest = await _lag(redis, assignment)
        jobs.append(lag)
        if oldest is not None and lag.seconds >= stuck_seconds:
            cause = f"has waited {lag.seconds:,.0f} s for {lag.job} on {lag.partition}"
            cause += "" if lag.owner else ", which nobody serves"
            stuck.append(Stuck(_trace_id(oldest), cause, assignment.service))
        stuck += await _deferred(redis, assignment)

    letters, letters_by_service = {}, Counter[str]()
    for kind in sorted({assignment.kind for assignment in assignments.values()}):
        service = deciders.get(kind, "")
        for partition in await partitions_of(redis, kind):
            keys = PartitionKeys(partition)
            if count := await redis.xlen(keys.dead_letters):
                letters[str(partition)] = count
                letters_by_service[service] += count
            # An alarm at 0 means "at once", and tells nothing of how long it has waited.
            overdue = await partition_time(redis, partition) - stuck_seconds * 1000
            late: Any = await redis.zrangebyscore(keys.alarms, 1, overdue, 0, MAX_STUCK_LISTED)
            stuck += [Stuck(stream.decode(), "its alarm is overdue", service) for stream in late]
    if letters:
        stuck += await _stuck_in_dead_letters(redis, deciders)

    server = fullest(servers)
    problems = problems_of(services, jobs, stuck, letters_by_service, warnings, server, stuck_seconds / 2)
    return Status(
        ok=not problems,
        problems=problems,
        at=now,
        services=services,
        server=server,
        partitions=await partition_count(redis),
        jobs=jobs,
        dead_letters=letters,
        stuck=stuck[:MAX_STUCK_LISTED],
        warnings=warnings,
        primaries=servers,
    )


async def _lag(redis: Redis, assignment: Assignment) -> tuple[Lag, Entry | None]:
    owner: Any = await redis.get(PartitionKeys(assignment.partition).lease(assignment.job))
    cursor: Any = await redis.hget(assignment.position, "cursor")
    unread = await read_range(
        redis, assignment.source, f"({(cursor or b'0-0').decode()}", "+", MAX_BACKLOG_COUNTED
    )
    now = await partition_time(redis, assignment.partition) if unread else 0
    seconds = max(now - int(unread[0][0].partition(b"-")[0]), 0) / 1000 if unread else 0.0
    lag = Lag(
        assignment.job,
        str(assignment.partition),
        owner and owner.decode(),
        len(unread),
        seconds,
        assignment.service,
    )
    return lag, unread[0] if unread else None


async def _deferred(redis: Any, assignment: Assignment) -> list[Stuck]:
    names = await redis.hrandfield(
        PartitionKeys(assignment.partition).deferred(assignment.job), MAX_STUCK_LISTED
    )
    # A worker's are named by their address, and an observer's by its handler and the record's cause.
    streams = {found[0] for name in names if (found := re.search(STREAM, name.decode()))}
    cause = f"it waits for a process whose {assignment.job} has the rules for it, or for the archive"
    return [Stuck(stream, cause, assignment.service) for stream in sorted(streams)]


class _Correlated(Struct):
    correlation: str


def _trace_id(entry: Entry) -> str:
    raw = entry[1].get(b"json", b"")
    try:
        return msgspec.json.decode(raw, type=_Correlated).correlation[:200]
    except (ValueError, RecursionError):
        return salvage_address(raw).id or entry[0].decode()


async def _stuck_in_dead_letters(redis: Redis, deciders: Mapping[str, str]) -> list[Stuck]:
    stuck, read = [], 0
    async for letter in dead_letters(redis):
        if letter.is_saga_step:
            trace = letter.message.get("correlation") or letter.stream
            service = deciders.get(letter.stream.partition(".")[0], "")
            stuck.append(Stuck(trace, f"its next step is the dead letter {letter.name}", service))
        if (read := read + 1) == MAX_LETTERS_READ:
            break
    return stuck
