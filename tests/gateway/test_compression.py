"""permessage-deflate, against the websockets library's own."""

import json
from contextlib import AsyncExitStack

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed
from websockets.extensions.permessage_deflate import PerMessageDeflate

from runebus.gateway.socket.compression import is_offered
from runebus.gateway.socket.connection import MAX_FRAME_BYTES
from runebus.gateway.socket.frames import FEW_SOCKETS
from tests.support.gateway import new_login
from tests.support.wire import add


def socket_at(address, **options):
    return connect(f"ws{address[4:]}/v1/socket", **options)


async def test_what_a_crowd_is_sent_is_compressed_for_those_who_offered_it(
    gateway, address, client, tally, ann, monkeypatch
):
    flags, decode = [], PerMessageDeflate.decode

    def noting(self, frame, **limits):
        flags.append(frame.rsv1)
        return decode(self, frame, **limits)

    monkeypatch.setattr(PerMessageDeflate, "decode", noting)
    request = {"type": "subscribe", "subscription": 1, "stream": tally, "after": 1, "include": ["view"]}
    spectator = await new_login(gateway)
    async with AsyncExitStack() as stack:
        offers = ["deflate"] * (2 * FEW_SOCKETS) + [None]
        crowd = [await stack.enter_async_context(socket_at(address, compression=offer)) for offer in offers]
        for socket in crowd:
            hello = json.dumps({"type": "hello", "token": spectator.token})
            await socket.send([hello[:9], hello[9:]])
            await socket.send(json.dumps(request))
            assert [json.loads(await socket.recv())["type"] for _ in range(2)] == ["welcome", "subscribed"]
        flags.clear()
        await client.send(tally, add(4), actor=ann.account.actor)
        (update,) = {await socket.recv() for socket in crowd}
        # The first few came before there was a crowd, and join it after this update.
        assert (flags.count(False), flags.count(True)) == (FEW_SOCKETS, FEW_SOCKETS)
    assert json.loads(update)["view"]["total"] == 4


async def test_a_message_that_swells_past_the_limit_or_is_no_deflate_closes_the_socket(address):
    async with socket_at(address) as swollen, socket_at(address) as garbled:
        await swollen.send(" " * (MAX_FRAME_BYTES + 1))
        garbled.transport.write(b"\xc1\x82\0\0\0\0\xff\xff")
        for socket, code in ((swollen, 1009), (garbled, 1002)):
            with pytest.raises(ConnectionClosed):
                await socket.recv()
            assert socket.close_code == code


def test_an_offer_is_taken_only_if_all_its_terms_are_met():
    assert is_offered("permessage-deflate")
    assert is_offered("permessage-deflate; server_max_window_bits=9, permessage-deflate")
    for offer in ("", ";;", "x-webkit-deflate-frame", "permessage-deflate; server_max_window_bits=9"):
        assert not is_offered(offer)
