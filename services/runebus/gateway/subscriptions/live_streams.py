"""The streams that a gateway follows live."""

import asyncio

from redis.asyncio import Redis

from runebus.gateway.access.kind import OpenKind
from runebus.gateway.denial import busy
from runebus.gateway.subscriptions.live_stream import LiveStream, StreamListener
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus.gateway.subscriptions.log_follower import LogFollower
from runebus_contracts.ids import Partition, partition_of


class LiveStreams:
    """A live stream lives for as long as somebody watches it."""

    def __init__(self, redis: Redis, loader: StreamLoader, capacity: int) -> None:
        self._redis = redis
        self._loader = loader
        self._capacity = capacity
        self._followers: dict[Partition, LogFollower] = {}

    def __len__(self) -> int:
        return sum(len(follower.live_streams) for follower in self._followers.values())

    @property
    def is_healthy(self) -> bool:
        return not any(follower.task.done() for follower in self._followers.values())

    async def follower_of(self, stream: str) -> LogFollower:
        await self._loader.check_partition(stream)
        if (follower := self._followers.get(partition := partition_of(stream))) is None:
            follower = self._followers[partition] = LogFollower(self._redis, partition)
        return follower

    async def join(self, kind: OpenKind, stream: str, watcher: StreamListener) -> LiveStream:
        """The live stream, loaded. Call `leave` even if this raises."""
        follower, name = await self.follower_of(stream), stream.encode()
        if (live := follower.live_streams.get(name)) is None:
            if len(self) >= self._capacity:
                raise busy("this gateway follows as many streams as it can")
            live = follower.live_streams[name] = LiveStream(kind, stream)
        live.watchers.add(watcher)
        await follower.start()
        await live.load(self._loader)
        return live

    def leave(self, stream: str, watcher: StreamListener) -> None:
        follower = self._followers.get(partition_of(stream))
        if follower is not None and (live := follower.live_streams.get(stream.encode())) is not None:
            live.watchers.discard(watcher)
            if not live.watchers:
                del follower.live_streams[stream.encode()]

    async def close(self) -> None:
        await asyncio.gather(*(follower.close() for follower in self._followers.values()))
