"""A loopback proxy that notes each message between a client and a gateway, and can lose or change it."""

import asyncio
import json
import re
import socket
import time
from contextlib import suppress

from websockets.frames import Close, Frame, Opcode
from websockets.streams import StreamReader

from runebus.tasks import cancel_all

UNKNOWN_FIELD = {"from_the_future": {"list": [1, None]}}
UNKNOWN_EVENT = {"type": "comet_passed", "tail": 3}
UNKNOWN_MESSAGE = {"type": "weather", "subscription": 1, "id": 7, "error": "none"}

_LENGTH = re.compile(rb"(?i)(?<=\r\ncontent-length:) *(\d+)")
_COMPRESSION = re.compile(rb"(?i)\r\nsec-websocket-extensions:[^\r]*")


def fits(value, pattern):
    """Whether `value` has all of `pattern`'s fields. "*" stands for any value, and false for none too."""
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(fits(value.get(name), each) for name, each in pattern.items())
    return value is not None if pattern == "*" else value == pattern or (pattern is False and value is None)


class Proxy:
    """`seen` has each message, with `by`, `time`, `lost`, and `again` if its socket has had that type."""

    def __init__(self):
        self.port = None
        self.seen = []
        self.losses = []
        self.adds_unknowns = False
        self.is_reading = asyncio.Event()
        self.is_reading.set()
        self._carriers = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self.cut()

    async def cut(self):
        await cancel_all(list(self._carriers))

    def _accept(self, requests, client):
        self._carriers.add(carrier := asyncio.create_task(self._carry(requests, client)))
        carrier.add_done_callback(self._carriers.discard)
        carrier.add_done_callback(lambda _: client.close())

    async def _carry(self, requests, client):
        with socket.socket() as raw, suppress(OSError, EOFError):
            # Or the kernel would read megabytes for a reader that has stalled.
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
            raw.setblocking(False)
            try:
                await asyncio.get_running_loop().sock_connect(raw, ("127.0.0.1", self.port))
            except OSError:
                self._note("gateway", {"type": "unreachable"})
                return
            answers, gateway = await asyncio.open_connection(sock=raw.dup())
            try:
                while await self._exchange(requests, client, answers, gateway) != 101:
                    pass
                pipes = [
                    asyncio.create_task(self._pipe("client", requests, gateway)),
                    asyncio.create_task(self._pipe("gateway", answers, client)),
                ]
                try:
                    await asyncio.wait(pipes, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    await cancel_all(pipes)
            finally:
                gateway.transport.abort()

    async def _exchange(self, requests, client, answers, gateway):
        head, body = await _http_message(requests)
        path = head.split()[1].decode().partition("?")[0]
        self._note("client", {"type": "request", "path": path})
        gateway.write(_COMPRESSION.sub(b"", head) + body)
        head, body = await _http_message(answers)
        answer, status = json.loads(body or "{}"), int(head.split()[1])
        self._note("gateway", answer | {"type": "response", "path": path, "status": status})
        if body and self.adds_unknowns:
            body = json.dumps(_with_unknowns(answer)).encode()
            head = _LENGTH.sub(b" %d" % len(body), head)
        client.write(head + body)
        return status

    async def _pipe(self, by, source, sink):
        types, is_client, text = set(), by == "client", b""
        with suppress(OSError, EOFError):
            async for frame in _frames(source, is_client):
                frames = [frame]
                if not is_client:
                    await self.is_reading.wait()
                if frame.opcode is Opcode.CLOSE:
                    self._note(by, {"type": "close", "code": Close.parse(frame.data).code})
                elif frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                    text += frame.data
                    if not frame.fin:
                        continue
                    texts, message, text = [text], json.loads(text), b""
                    self._note(by, message | {"again": message["type"] in types})
                    types.add(message["type"])
                    if self.adds_unknowns and not is_client:
                        texts = [
                            json.dumps(each).encode() for each in (UNKNOWN_MESSAGE, _with_unknowns(message))
                        ]
                    frames = [Frame(Opcode.TEXT, each) for each in texts if not self.seen[-1]["lost"]]
                sink.write(b"".join(each.serialize(mask=is_client) for each in frames))

    def _note(self, by, message):
        self.seen.append(noted := message | {"by": by, "time": time.monotonic(), "lost": False})
        for loss in self.losses:
            if fits(noted, loss["message"]):
                noted["lost"] = True
                if loss["cut"]:
                    self.losses.remove(loss)
                    raise ConnectionAbortedError


def _with_unknowns(message):
    changed = message | UNKNOWN_FIELD
    for name in message.keys() & {"error", "match", "intro", "account"}:
        changed[name] = message[name] | UNKNOWN_FIELD
    if message.get("type") == "update":
        changed["events"] = as_changed(message["events"])
    return changed


def as_changed(events):
    return [UNKNOWN_EVENT, *(event | UNKNOWN_FIELD for event in events)]


async def _http_message(source):
    head = await source.readuntil(b"\r\n\r\n")
    length = _LENGTH.search(head)
    return head, await source.readexactly(int(length[1]) if length else 0)


async def _frames(source, masked):
    buffer = StreamReader()
    while True:
        parsing = Frame.parse(buffer.read_exact, mask=masked)
        try:
            while True:
                next(parsing)
                if not (data := await source.read(2**16)):
                    return
                buffer.feed_data(data)
        except StopIteration as parsed:
            yield parsed.value
