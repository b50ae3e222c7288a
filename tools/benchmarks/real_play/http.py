"""The least HTTP client that the load needs. With httpx, a request costs the load more than the gateway."""

import asyncio
import gzip
from collections import Counter
from functools import partial

from runebus.store.retries import retry

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Http:
    """One browser's connections, which are kept alive. It adds its bytes to `traffic`."""

    def __init__(self, port: int, traffic: Counter[str]) -> None:
        self._port = port
        self._traffic = traffic
        self._idle: list[Connection] = []

    async def request(self, method: str, target: str, token: str, body: bytes) -> tuple[int, bytes]:
        lines = [
            f"{method} {target} HTTP/1.1",
            f"host: 127.0.0.1:{self._port}",
            "accept-encoding: gzip",
            "content-type: application/json",
            f"content-length: {len(body)}",
            *([f"authorization: Bearer {token}"] if token else []),
        ]
        request = "\r\n".join([*lines, "", ""]).encode() + body
        while self._idle:
            try:
                return await self._exchange(self._idle.pop(), request)
            except (ConnectionError, asyncio.IncompleteReadError):
                continue  # The gateway closes a connection that has been idle for long.
        # A crowd can overflow the queue of new connections, and a browser then tries again.
        return await retry(partial(self._on_new_connection, request), (ConnectionResetError,))

    async def _on_new_connection(self, request: bytes) -> tuple[int, bytes]:
        return await self._exchange(await asyncio.open_connection("127.0.0.1", self._port), request)

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    async def _exchange(self, connection: Connection, request: bytes) -> tuple[int, bytes]:
        reader, writer = connection
        try:
            if writer.is_closing():
                raise ConnectionResetError
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            status, *lines = head.lower().rstrip().split(b"\r\n")
            headers = dict(line.split(b": ", 1) for line in lines)
            body = await reader.readexactly(int(headers[b"content-length"]))
        except BaseException:
            writer.close()
            raise
        self._idle.append(connection)
        self._traffic["bytes"] += len(request) + len(head) + len(body)
        is_compressed = headers.get(b"content-encoding") == b"gzip"
        return int(status.split()[1]), gzip.decompress(body) if is_compressed else body
