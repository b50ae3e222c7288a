"""The duties that have ever run on a store, so that it can be inspected without loading any service."""

from collections.abc import Sequence
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.bus.cursor import Cursor
from runebus.bus.duty import Duty
from runebus_contracts.ids import Partition
from runebus_contracts.keys import DUTIES

_REGISTER = "#!lua flags=allow-oom\nredis.call('HSET', KEYS[1], ARGV[1], ARGV[2])"


class Post(msgspec.Struct, frozen=True):
    """One duty on one partition. The hash `position` holds its cursor in the stream `source`."""

    duty: str
    kind: str
    number: int
    position: str
    source: str
    service: str = ""

    @property
    def partition(self) -> Partition:
        return Partition(self.kind, self.number)


def post_of(duty: Duty, partition: Partition, cursor: Cursor) -> Post:
    return Post(duty.name, duty.kind, partition.number, cursor.key, cursor.source, duty.service)


async def register(redis: Redis, post: Post) -> None:
    """Even in a full store, since this is how the archiver learns what there is to empty."""
    client: Any = redis
    await client.eval(_REGISTER, 1, DUTIES, f"{post.duty} {post.partition}", msgspec.json.encode(post))


async def registered_posts(redis: Redis) -> Sequence[Post]:
    stored: Any = await redis.hvals(DUTIES)
    return [msgspec.json.decode(post, type=Post) for post in stored]


async def registered_kinds(redis: Redis) -> list[str]:
    return sorted({post.kind for post in await registered_posts(redis)})
