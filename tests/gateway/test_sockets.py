"""The WebSocket itself: frames, order, closing and a reader that stalls."""

import asyncio
import json
import socket

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from runebus.gateway.socket import connection as sockets
from runebus.gateway.socket import outbox
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, Closing
from tests.support.gateway import code, listening, talking
from tests.support.waiting import eventually
from tests.support.wire import add


def socket_at(address, path="/v1/socket", **options):
    return connect(f"ws{address[4:]}{path}", **options)


def text(type, **fields):
    return json.dumps({"type": type, **fields})


async def hear(opened):
    return json.loads(await opened.recv())


async def close_code(opened):
    with pytest.raises(ConnectionClosed) as closed:
        async with asyncio.timeout(60):
            await _drain(opened)
    return closed.value.rcvd.code


async def _drain(opened):
    while True:
        await opened.recv()


async def test_messages_sent_behind_a_hello_are_handled_in_order(address, tally, ann):
    async with socket_at(address) as opened:
        sends = [text("send", id=f"c{n}", stream=tally, command=add(), expect=n) for n in range(1, 30)]
        frames = [Frame(Opcode.TEXT, each.encode()) for each in (text("hello", token=ann.token), *sends)]
        opened.transport.write(b"".join(frame.serialize(mask=True) for frame in frames))

        assert (await hear(opened))["type"] == "welcome"
        assert [(await hear(opened))["version"] for _ in sends] == list(range(2, 31))


async def test_a_message_may_be_binary_or_in_fragments_and_a_ping_is_answered(address, ann):
    async with socket_at(address) as opened:
        hello = text("hello", token=ann.token)
        await opened.send([hello[:9], "", hello[9:]])
        assert (await hear(opened))["type"] == "welcome"
        await opened.send(text("ping").encode())
        assert (await hear(opened))["type"] == "pong"
        await (await opened.ping(b"are you there"))
        await opened.send(b"\xff", text=True)
        assert code(await hear(opened)) == "bad_encoding"
    assert opened.close_code == 1000


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([Frame(Opcode.CONT, b"{}")], 1002),
        ([Frame(Opcode.TEXT, b"{", fin=False), Frame(Opcode.TEXT, b"}")], 1002),
        (
            [Frame(kind, b" " * MAX_MESSAGE_BYTES, fin=False) for kind in [Opcode.TEXT] + [Opcode.CONT] * 4],
            1009,
        ),
    ],
    ids=["a lone continuation", "a message within a message", "fragments without end"],
)
async def test_broken_framing_closes_the_socket(gateway, address, frames, expected):
    async with socket_at(address) as opened:
        opened.transport.write(b"".join(frame.serialize(mask=True) for frame in frames))
        assert await close_code(opened) == expected
    await eventually(lambda: gateway.presence.sockets == 0)


async def test_texts_of_every_length_arrive_whole(gateway, address, ann):
    async with socket_at(address) as opened:
        await opened.send(text("hello", token=ann.token))
        await opened.recv()
        (session,) = gateway.presence._visits[ann.account.actor]
        for size in (1, 125, 126, 65_535, 65_536, 300_000):
            session.outbox.put(b"x" * size)
            assert await opened.recv() == "x" * size


async def test_a_reader_that_stalls_is_dropped_with_a_code(gateway, address, ann, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_UNREAD_BYTES", 50_000)
    monkeypatch.setattr(sockets, "FAREWELL_SECONDS", 600)
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
    raw.connect(("127.0.0.1", int(address.rpartition(":")[2])))
    async with socket_at(address, sock=raw, compression=None) as opened:
        await opened.send(text("hello", token=ann.token))
        await opened.recv()
        (session,) = gateway.presence._visits[ann.account.actor]
        # With no turn of the loop, nothing is read. The kernel's buffers take a few megabytes.
        for _ in range(2_000):
            session.outbox.put(b"x" * 10_000)

        assert await close_code(opened) == Closing.TOO_SLOW
    await eventually(lambda: not gateway.presence._visits)


async def test_a_socket_that_goes_during_its_hello_leaves_nothing_behind(gateway, address, ann):
    for _ in range(20):
        opened = await socket_at(address)
        await opened.send(text("hello", token=ann.token))
        await opened.send(text("subscribe", subscription=1, stream="wallet"))
        opened.transport.abort()
    await eventually(
        lambda: not (gateway.presence.sockets or gateway.presence._visits or len(gateway.live_streams))
    )


async def test_another_path_is_no_socket_and_a_stop_says_to_come_back(gateway):
    async with listening(gateway) as address:
        with pytest.raises(InvalidStatus, match="404"):
            await socket_at(address, "/v1/games")
        opened = await socket_at(address, "/v1/socket?from=a-test")
    assert await close_code(opened) == 1012


async def test_players_who_use_the_same_id_each_get_their_own_outcome(gateway, tally, ann, bob):
    async with talking(gateway, ann) as first, talking(gateway, bob) as second:
        outcomes = await asyncio.gather(first.send(tally, add(0), id="1"), second.send(tally, add(), id="1"))
    assert [code(outcome) for outcome in outcomes] == ["bad_amount", "ok"]


async def test_a_command_that_grows_past_the_limit_when_written_out_is_refused(gateway, tally, ann):
    async with talking(gateway, ann) as talk:
        assert code(await talk.send(tally, add())) == "ok"
        swelling = text("send", id="c", stream=tally, command={"type": "add", "amount": ["?"]})
        await talk.say_raw(swelling.replace('"?"', ",".join(["1e15"] * 6_000)).encode())
        assert code(await talk.hear()) == "too_large"
