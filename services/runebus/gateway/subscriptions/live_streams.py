"""The streams that a gateway follows live."""

import asyncio

from runebus.bus.job import Bus
from runebus.gateway.access.kind import OpenKind
from runebus.gateway.denial import busy
from runebus.gateway.subscriptions.follower import Follower
from runebus.gateway.subscriptions.live_stream import LiveStream, StreamListener
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus_contracts.ids import Partition, partition_of


class LiveStreams:
    """A live stream lives for as long as somebody watches it."""

    def __init__(self, bus: Bus, loader: StreamLoader, capacity: int) -> None:
        self._bus = bus
        self._loader = loader
        self._capacity = capacity
        self._followers: dict[Partition, Follower] = {}

    def __len__(self) -> int:
        return sum(len(follower.live_streams) for follower in self._followers.values())

    @property
    def is_healthy(self) -> bool:
        return not any(follower.feed.task.done() for follower in self._followers.values())

    async def follower_of(self, stream: str) -> Follower:
        await self._loader.check_partition(stream)
        if (follower := self._followers.get(partition := partition_of(stream))) is None:
            follower = self._followers[partition] = Follower(self._bus, partition)
        return follower

    async def join(self, kind: OpenKind, stream: str, watcher: StreamListener) -> LiveStream:
        """The live stream, loaded. Call `leave` even if this raises."""
        follower = await self.follower_of(stream)
        if (live := follower.live_streams.get(stream)) is None:
            if len(self) >= self._capacity:
                raise busy("this gateway follows as many streams as it can")
            live = follower.live_streams[stream] = LiveStream(kind, stream)
        live.watchers.add(watcher)
        # Before the load, so that no record falls between the two.
        await follower.feed.follow({stream})
        await live.load(self._loader)
        return live

    def leave(self, stream: str, watcher: StreamListener) -> None:
        follower = self._followers.get(partition_of(stream))
        if follower is not None and (live := follower.live_streams.get(stream)) is not None:
            live.watchers.discard(watcher)
            if not (live.watchers or live.crowds):
                del follower.live_streams[stream]

    async def close(self) -> None:
        await asyncio.gather(*(follower.close() for follower in self._followers.values()))
