"""What is particular to the Python client. tests/conformance has what every client must do."""

import asyncio
from contextlib import aclosing

import pytest

from runebus.cli.play.remote import SavedLogin
from runebus.client import RunebusError
from runebus.client.gateway import GatewayClient, GatewayUnavailable, Refused, channel
from tests.support.gateway import gateway_on, listening
from tests.support.server import free_port
from tests.support.wire import add


async def test_a_follower_that_falls_behind_resumes_and_a_logout_is_final(address, tally, ann, monkeypatch):
    monkeypatch.setattr(channel, "MAX_UNREAD", 3)
    async with GatewayClient(address, login=ann) as client, aclosing(client.follow(tally)) as updates:
        assert (await anext(updates)).version == 1
        await asyncio.gather(*(client.send(tally, add()) for _ in range(10)))
        assert [(await anext(updates)).version for _ in range(10)] == list(range(2, 12))
        await client.log_out()
        with pytest.raises(Refused, match="unauthenticated"):
            await client.send(tally, add())


async def test_a_bad_url_and_an_absent_gateway_are_named():
    for url in ("127.0.0.1:8470", "redis://127.0.0.1", "http://", "http://[", "http://127.0.0.1:port"):
        with pytest.raises(RunebusError, match="a gateway's URL"):
            GatewayClient(url)
    for token in ("", "tok\u00e9n", "two words"):
        with pytest.raises(RunebusError, match="not a token"):
            GatewayClient("http://127.0.0.1", token=token)
    async with GatewayClient(f"http://127.0.0.1:{free_port()}") as client:
        with pytest.raises(GatewayUnavailable, match="can't reach"):
            await client.join_as_guest()
        with pytest.raises(Refused, match="bad_json"):
            await client.log_in("\udcff", "a password")


async def test_a_saved_login_is_read_back_or_its_fault_is_named(tmp_path, ann):
    saved = SavedLogin(tmp_path, "http://127.0.0.1:8470")
    assert saved.read() is None
    saved.write(ann)
    (path,) = (tmp_path / "logins").iterdir()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert SavedLogin(tmp_path, "http://127.0.0.1:8470/").read() == ann
    for damage in (b"", b"\xff", b"[]", b"[" * 100_000):
        path.write_bytes(damage)
        with pytest.raises(RunebusError, match=path.name):
            saved.read()


async def test_a_refusal_that_comes_before_the_hello_is_still_read(url, redis, ann):
    async with gateway_on(url, redis, max_sockets=1) as gateway, listening(gateway) as address:
        socket_url = f"ws{address[4:]}/v1/socket"
        async with await channel._connect(socket_url), GatewayClient(address, login=ann) as client:
            turned_away = await channel._connect(socket_url)
            await turned_away.wait_closed()
            problem = await client._channel._converse(turned_away)
    assert (problem.error.code, problem.retry_after) == ("busy", 1)
