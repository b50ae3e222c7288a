"""Carries a session over an ASGI WebSocket."""

import asyncio
from contextlib import suppress
from typing import Any

from runebus.bus.tasks import cancel_all
from runebus.gateway.denial import busy
from runebus.gateway.gateway import Gateway
from runebus.gateway.session import TRY_AGAIN_LATER, Session
from runebus_contracts.gateway import Problem

# How long a reader has to take its last messages and the close code.
FAREWELL_SECONDS = 5.0


async def serve_socket(gateway: Gateway, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.accept"})
    session = Session(gateway)
    gateway.presence.sockets += 1
    if gateway.presence.sockets > gateway.settings.max_sockets:
        denial = busy("this gateway is full")
        session.outbox.send(Problem(denial.refusal, None, denial.retry_after))
        session.outbox.close(TRY_AGAIN_LATER)
    reader, writer = asyncio.create_task(_read(session, receive)), asyncio.create_task(_write(session, send))
    try:
        await asyncio.shield(session.outbox.closed)
    finally:
        gateway.presence.sockets -= 1
        await cancel_all([reader])
        session.close()
        await asyncio.wait([writer], timeout=FAREWELL_SECONDS)
        await cancel_all([writer])


async def _read(session: Session, receive: Any) -> None:
    try:
        while (event := await receive())["type"] == "websocket.receive":
            text = event.get("text")
            await session.receive(event["bytes"] if text is None else text.encode())
    finally:
        session.outbox.close(1000)


async def _write(session: Session, send: Any) -> None:
    outbox = session.outbox
    # The server raises one of these once the other end has gone.
    with suppress(OSError, RuntimeError):
        while (text := await outbox.take()) is not None:
            await send({"type": "websocket.send", "text": text})
        await send({"type": "websocket.close", "code": outbox.closed.result()})
    outbox.close(1000)
