"""A webhook's receiver on loopback, which verifies each request with the official library."""

import asyncio
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from standardwebhooks import Webhook

from runebus.tasks import cancel_all
from tests.support.waiting import eventually

OK = b"HTTP/1.1 204 No Content\r\n\r\n"


def answer(status, *headers):
    return "\r\n".join([f"HTTP/1.1 {status} Any", "content-length: 0", *headers, "", ""]).encode()


class Request(NamedTuple):
    headers: dict[str, str]
    body: bytes


class Receiver:
    """`reply` is an answer's bytes, None for no answer, or an async function of the request and writer."""

    def __init__(self):
        self.reply = OK
        self.requests, self.taken, self.tasks = [], [], []

    async def messages(self, secret, count):
        """By id, once it has taken so many different ones."""
        await eventually(lambda: len({each.headers["webhook-id"] for each in self.taken}) >= count)
        return {headers["webhook-id"]: Webhook(secret).verify(body, headers) for headers, body in self.taken}

    async def serve(self, reader, writer):
        self.tasks.append(asyncio.current_task())
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")[1:]
                headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                request = Request(headers, await reader.readexactly(int(headers["content-length"])))
                self.requests.append(request)
                reply = await self.reply(request, writer) if callable(self.reply) else self.reply
                if reply == OK:
                    self.taken.append(request)
                writer.write(reply or b"")
        writer.close()


@asynccontextmanager
async def receiving(port=0):
    receiver = Receiver()
    server = await asyncio.start_server(receiver.serve, "127.0.0.1", port)
    receiver.host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    receiver.url = f"http://{receiver.host}/hook?token=sesame"
    try:
        yield receiver
    finally:
        server.close()
        await cancel_all(receiver.tasks)
