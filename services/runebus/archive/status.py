"""What the archive holds, and what keeps history in Redis."""

from typing import Any

from msgspec import Struct
from redis.asyncio import Redis

from runebus.archive.archiver.groups import group_warnings
from runebus.archive.archiver.logs import reader_positions
from runebus.archive.inventory import every_partition
from runebus.archive.storage.location import location_of
from runebus_contracts.archive import RESTING, ArchiveKeys
from runebus_contracts.keys import PartitionKeys


class Overtaken(Struct, frozen=True):
    """An outside group that may have missed the entries from `first` up to `last`."""

    group: str
    first: str
    last: str


class PartitionStatus(Struct, frozen=True):
    """The log is in the archive up to the entry `copied`, and in Redis from `floor`.

    `streams_resting` go when they have been idle for long enough, and `returns` counts those that came back.
    """

    partition: str
    log_entries: int
    log_files: int
    copied: str | None
    floor: str | None
    streams_waiting: int
    streams_archived: int
    readers: dict[str, str]
    overtaken: list[Overtaken]
    streams_resting: int
    returns: int


class ArchiveStatus(Struct, frozen=True):
    url: str | None
    partitions: list[PartitionStatus]
    warnings: list[str]


async def archive_status(redis: Redis) -> ArchiveStatus:
    partitions, warnings = [], []
    for partition in await every_partition(redis):
        keys = ArchiveKeys(partition)
        pipeline: Any = redis.pipeline(transaction=False)
        pipeline.xlen(PartitionKeys(partition).log).xlen(keys.segments)
        pipeline.zcount(keys.ended, "-inf", f"({RESTING}").zcount(keys.ended, RESTING, "+inf")
        pipeline.hlen(keys.tombstones).hgetall(keys.overtaken).hgetall(keys.progress)
        answers: list[Any] = await pipeline.execute()
        entries, files, waiting, resting, archived = answers[:5]
        groups, progress = map(_texts, answers[5:])
        # A stream that is back from a rest has kept its tombstone.
        returns = int(progress.get("returns", 0))
        archived -= returns - int(progress.get("retired_again", 0))
        if write_error := progress.get("trouble"):
            warnings.append(f"history stays in Redis: {write_error}")
        overtaken = [Overtaken(group, *missed.split()) for group, missed in sorted(groups.items())]
        warnings += [
            f"the group {each.group} was left behind; it can catch up with "
            f"`runebus archive log {partition} --first {each.first} --last {each.last}`"
            for each in overtaken
        ]
        if entries:
            behind = await group_warnings(redis, partition, progress)
            warnings += [warning for group, warning in behind.items() if group not in groups]
            marks = progress.get("copied"), progress.get("floor")
            readers = await reader_positions(redis, partition)
            partitions.append(
                PartitionStatus(
                    str(partition),
                    entries,
                    files,
                    *marks,
                    waiting,
                    archived,
                    readers,
                    overtaken,
                    resting,
                    returns,
                )
            )
    location = await location_of(redis)
    return ArchiveStatus(location.url if location else None, partitions, list(dict.fromkeys(warnings)))


def _texts(stored: dict[bytes, bytes]) -> dict[str, str]:
    return {name.decode(errors="replace"): value.decode() for name, value in stored.items()}
