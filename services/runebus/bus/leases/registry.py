"""The jobs that have ever run on a store, so that it can be inspected without loading any service."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.bus.cursor import Cursor
from runebus.bus.job import Job
from runebus_contracts.ids import Partition
from runebus_contracts.keys import DUTIES

_REGISTER = "#!lua flags=allow-oom\nredis.call('HSET', KEYS[1], ARGV[1], ARGV[2])"


class Assignment(msgspec.Struct, frozen=True):
    """One job on one partition. The hash `position` holds its cursor in the stream `source`."""

    job: str = msgspec.field(name="duty")
    kind: str
    number: int
    position: str
    source: str
    service: str = ""
    on_behalf_of: str = ""

    @property
    def partition(self) -> Partition:
        return Partition(self.kind, self.number)


def assignment_of(job: Job, partition: Partition, cursor: Cursor) -> Assignment:
    return Assignment(
        job.name, job.kind, partition.number, cursor.key, cursor.source, job.service, job.on_behalf_of
    )


async def register(redis: Redis, assignment: Assignment) -> None:
    """Even in a full store, since this is how the archiver learns what there is to empty."""
    client: Any = redis
    await client.eval(
        _REGISTER, 1, DUTIES, f"{assignment.job} {assignment.partition}", msgspec.json.encode(assignment)
    )


async def registered_assignments(redis: Redis) -> Sequence[Assignment]:
    stored: Any = await redis.hvals(DUTIES)
    return [msgspec.json.decode(assignment, type=Assignment) for assignment in stored]


def services_of_kinds(assignments: Sequence[Assignment]) -> dict[str, str]:
    """By kind, the service that decides its commands."""
    return {each.kind: each.service for each in assignments if each.job == each.kind}


def still_wanted(assignments: Sequence[Assignment], expected: Collection[str]) -> list[Assignment]:
    """Those that need no service but the `expected` ones. While none is expected, nobody can tell."""
    deciding = services_of_kinds(assignments)
    return [
        each
        for each in assignments
        if not expected
        or all(
            name in expected for name in (each.service, each.on_behalf_of, deciding.get(each.kind)) if name
        )
    ]


async def registered_kinds(redis: Redis) -> list[str]:
    return sorted({assignment.kind for assignment in await registered_assignments(redis)})
