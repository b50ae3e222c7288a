"""Takes one partition's records from the gateway's feed, to the live streams and to our commands' senders."""

import msgspec
import structlog

from runebus.bus.job import Bus
from runebus.gateway.submit.sender import GatewaySender
from runebus.gateway.subscriptions.feed import Feed
from runebus.gateway.subscriptions.live_stream import LiveStream
from runebus_contracts.ids import Partition
from runebus_contracts.record import StoredRecord, decode_record


class _Address(msgspec.Struct):
    stream: str


_RECORD = msgspec.json.Decoder(StoredRecord)
_ADDRESS = msgspec.json.Decoder(_Address)

log = structlog.get_logger()


class Follower:
    """A stream is followed while it is live here, or while a command for it awaits its outcome."""

    def __init__(self, bus: Bus, partition: Partition) -> None:
        self.live_streams: dict[str, LiveStream] = {}
        self.feed = Feed(bus, partition, self)
        self.sender = GatewaySender(bus.redis, partition, self.feed)

    async def close(self) -> None:
        await self.sender.close()
        await self.feed.close()

    def wanted(self) -> set[str]:
        return self.live_streams.keys() | self.sender.streams()

    def on_record(self, entry: bytes, raw: msgspec.Raw) -> None:
        try:
            record = decode_record(raw, _RECORD)
        except (ValueError, RecursionError) as error:
            self._read_again(_ADDRESS.decode(raw).stream, error)
            return
        if (live := self.live_streams.get(record.stream)) is not None:
            try:
                live.take(record)
            except Exception as error:
                self._read_again(record.stream, error)
        if self.sender.unanswered:
            self.sender.deliver(record, entry)

    def on_loss(self) -> None:
        for stream in list(self.live_streams):
            self._drop(stream)
        # Whatever was decided meanwhile is answered as a retry.
        self.sender.resend()

    def _read_again(self, stream: str, error: Exception) -> None:
        if stream in self.live_streams:
            log.warning("a live stream is read again", stream=stream, cause=type(error).__name__)
            self._drop(stream)

    def _drop(self, stream: str) -> None:
        for listener in self.live_streams.pop(stream).listeners():
            listener.on_reset()
