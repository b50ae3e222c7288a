"""Both clients, against a gateway that is often busy and whose tokens last a second."""

import asyncio
import json
from contextlib import aclosing
from pathlib import Path

import msgspec
import pytest

from runebus.cli.play.remote import SavedLogin
from runebus.client import InvalidCommand, RunebusError
from runebus.client.gateway import GatewayClient, GatewayUnavailable, OutcomeUnknown, Refused, channel
from tests.support.gateway import gateway_on, listening
from tests.support.node import node
from tests.support.server import free_port
from tests.support.waiting import eventually
from tests.support.wire import add


@pytest.fixture
async def strict(url, redis):
    """Its secret is new, so every token from before needs a refresh."""
    async with (
        gateway_on(url, redis, secret="s" * 32, token_seconds=1, max_pending=8) as gateway,
        listening(gateway) as address,
    ):
        yield address


async def test_the_python_client_waits_refreshes_and_names_what_it_cannot_mend(gateway, strict, tally, ann):
    logins, versions = [], []
    async with GatewayClient(strict, login=ann, on_login=logins.append) as client:

        async def follow():
            async for update in client.follow(tally, after=0):
                versions.append(update.version)

        following = asyncio.create_task(follow())
        with pytest.raises(Refused, match="not_found"):
            await anext(client.follow("match.0.none"))
        outcomes = await asyncio.gather(*(client.send(tally, add()) for _ in range(12)))
        assert sorted(outcome.version for outcome in outcomes) == list(range(2, 14))
        with pytest.raises(InvalidCommand, match="too_large"):
            await client.send(tally, add("x" * 40_000))
        with pytest.raises(OutcomeUnknown) as unknown:
            await client.send("wallet", {"type": "open_wallet"}, id="late", timeout=0.05)
        assert unknown.value.id == "late"
        with pytest.raises(Refused, match="forbidden"):
            await client.get("/v1/operator/account", player="x")
        await eventually(lambda: len(logins) >= 2)
        await gateway.logins.directory.set_suspended(ann.account.actor, True)
        with pytest.raises(Refused, match="suspended"):
            await following
    assert versions == list(range(1, 14))


async def test_the_javascript_client_does_the_same(gateway, strict, tally, ann):
    settings = msgspec.json.encode({"url": strict, "login": ann, "stream": tally})
    script = Path(__file__).with_name("mishaps.mjs")
    process = await asyncio.create_subprocess_exec(*node(), script, settings, stdout=asyncio.subprocess.PIPE)
    try:
        assert await process.stdout.readline() == b"suspend me\n"
        await gateway.logins.directory.set_suspended(ann.account.actor, True)
        found = json.loads((await process.communicate())[0])
    finally:
        if process.returncode is None:
            process.kill()
    assert found == {
        "missing": "not_found",
        "outcomes": list(range(2, 14)),
        "large": "too_large",
        "unserved": ["outcome_unknown", "late"],
        "forbidden": "forbidden",
        "ended": "suspended",
        "versions": list(range(1, 14)),
        "closed": "closed",
    }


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
