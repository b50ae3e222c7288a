"""A loopback proxy that takes turns among ports, like a load balancer, and can lose what it carries."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from runebus.tasks import cancel_all


class Relay:
    def __init__(self, ports: Callable[[], Sequence[int]]) -> None:
        self.accepted = 0
        self._ports = ports
        self._open: set[asyncio.StreamWriter] = set()
        self._carriers: set[asyncio.Task[None]] = set()
        self._deaf: set[asyncio.StreamWriter] = set()

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]

    async def close(self) -> None:
        self._server.close()
        for client in self._open:
            client.transport.abort()
        await cancel_all(self._carriers)

    async def lose_answers(self, seconds: float) -> None:
        with self.losing_answers():
            await asyncio.sleep(seconds)

    @contextmanager
    def losing_answers(self) -> Iterator[None]:
        """Requests still arrive, but their answers don't. Then those connections are cut."""
        victims = set(self._open)
        self._deaf |= victims
        try:
            yield
        finally:
            for client in victims & self._open:
                client.transport.abort()
            self._deaf -= victims

    def _accept(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        self.accepted += 1
        self._open.add(client)
        carrier = asyncio.create_task(self._carry(requests, client))
        self._carriers.add(carrier)
        carrier.add_done_callback(self._carriers.discard)

    async def _carry(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError):
                if ports := self._ports():
                    answers, server = await asyncio.open_connection(
                        "127.0.0.1", ports[self.accepted % len(ports)]
                    )
                    await asyncio.gather(self._pipe(requests, server), self._pipe(answers, client))
        finally:
            self._open.discard(client)
            client.close()

    async def _pipe(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while (data := await source.read(2**16)) and not sink.is_closing():
                if sink not in self._deaf:
                    sink.write(data)
                    await sink.drain()
