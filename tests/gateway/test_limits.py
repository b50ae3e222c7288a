import json
from contextlib import AsyncExitStack

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from runebus.client import BusClient
from runebus.gateway.denial import Denied
from runebus.gateway.http.origins import is_allowed
from runebus.gateway.socket import session
from runebus.gateway.submit import backlog
from runebus.store.connection import connect as connect_store
from runebus_contracts import gateway as wire
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, MAX_SOCKETS_PER_PLAYER, Closing
from tests.support.gateway import bearer, code, gateway_on, http_client, listening, new_login, talking
from tests.support.processes import worker_process
from tests.support.waiting import eventually
from tests.support.wire import COMMANDS, MATCH, add

HEAD = b'{"id": "c1", "stream": "match.0.k3f9", "command": {"type": "add", "amount": '
BROKEN = {
    "too_large": HEAD + b'"' + b"x" * MAX_MESSAGE_BYTES + b'"}}',
    "too_deep": HEAD + b"[" * 5_000 + b"]" * 5_000 + b"}}",
    "number_too_large": HEAD + b"9" * 30 + b"}}",
    "bad_encoding": HEAD + b'"\xff"}}',
    "bad_json": HEAD,
    "bad_request": HEAD + b'1}, "expekt": 1}',
}


async def test_a_broken_message_is_named_and_the_socket_stays(gateway, http, ann):
    async with talking(gateway, ann) as talk:
        for expected, body in BROKEN.items():
            await talk.say_raw(b'{"type": "send", ' + body[1:])
            outcome = await talk.hear()
            assert (code(outcome), outcome["id"]) == (expected, "c1")
            answer = await http.post("/v1/commands", content=body, headers=bearer(ann))
            assert (code(answer), answer.status_code // 100) == (expected, 4)
        for raw in (b"", b"[]", b"null", b'{"type": "dance"}', b'{"type": "send"}'):
            await talk.say_raw(raw)
            assert (await talk.hear())["type"] == "problem"
        assert code(await talk.send(MATCH, {"type": 7})) == "bad_command"
        assert code(await talk.send("match.9999.x", add())) == "not_found"
        assert await talk.is_quiet()


async def test_a_socket_must_begin_with_hello_and_soon(gateway, monkeypatch):
    monkeypatch.setattr(wire, "HELLO_SECONDS", 0.01)
    async with talking(gateway) as rude, talking(gateway) as silent:
        await rude.say("subscribe", subscription=1, stream=MATCH)
        for talk in (rude, silent):
            assert (code(await talk.hear()), await talk.hear()) == (
                "unauthenticated",
                Closing.UNAUTHENTICATED,
            )


async def test_a_players_rate_is_shared_by_their_sockets_and_a_flood_is_closed(
    url, redis, ann, bob, monkeypatch
):
    monkeypatch.setattr(session, "MAX_STRIKES", 20)
    async with (
        gateway_on(url, redis, rate=1) as gateway,
        http_client(gateway) as http,
        talking(gateway, ann) as first,
        talking(gateway, ann) as second,
        talking(gateway, bob) as other,
    ):
        while await first.is_quiet():
            pass
        slowed = await second.send(MATCH, add())
        assert (code(slowed), slowed["retry_after"] > 0) == ("rate_limited", True)
        assert (await http.get("/v1/account", headers=bearer(ann))).status_code == 429
        assert await other.is_quiet()
        for _ in range(100):
            await first.say("ping")
        assert first.session.outbox.closed == Closing.TOO_MANY


async def test_a_player_has_only_so_many_sockets(gateway, ann):
    async with AsyncExitStack() as stack:
        for _ in range(MAX_SOCKETS_PER_PLAYER):
            await stack.enter_async_context(talking(gateway, ann))
        async with talking(gateway) as extra:
            assert code(await extra.ask("hello", token=ann.token)) == "too_many_sockets"
    async with talking(gateway, ann) as later:
        assert await later.is_quiet()


def backlog_of(gateway):
    (only,) = gateway.submitter._backlogs.values()
    return only


def is_busy(gateway):
    try:
        backlog_of(gateway).check_room()
    except Denied:
        return True
    return False


async def test_a_store_that_takes_no_command_soon_means_busy_and_loses_none(own_server, monkeypatch):
    monkeypatch.setattr(backlog, "STUCK_SECONDS", 0.05)
    async with connect_store(own_server.url) as redis, gateway_on(own_server.url, redis) as gateway:
        ann = await new_login(gateway)
        with worker_process(own_server.url):
            async with BusClient(own_server.url) as client, talking(gateway, ann) as talk:
                stream = await client.create_match("tally", [ann.account.actor, "bot.idle"])
                await redis.config_set("maxmemory", 1)
                await talk.say("send", id="waiting", stream=stream, command=add())
                await eventually(lambda: is_busy(gateway))
                refused = await talk.send(stream, add(), id="turned-away")
                assert (code(refused), refused["retry_after"]) == ("busy", 1.0)

                await redis.config_set("maxmemory", 0)
                assert (await talk.until(id="waiting"))[-1]["version"] == 2
                await eventually(lambda: not is_busy(gateway))
                assert (await talk.send(stream, add(), id="turned-away"))["version"] == 3


async def test_with_no_worker_the_backlog_stops_growing_and_later_drains(url, redis, client, serving, ann):
    async with serving():
        stream = await client.create_match("tally", [ann.account.actor, "bot.idle"])
    async with (
        gateway_on(url, redis, max_pending=3) as counting,
        gateway_on(url, redis, max_lag_seconds=0.1) as timing,
        talking(counting, ann) as first,
        talking(timing, ann) as second,
    ):
        for number in range(4):
            await first.say("send", id=f"a{number}", stream=stream, command=add())
        refused = await first.hear()
        assert (refused["id"], code(refused), refused["retry_after"]) == ("a3", "busy", 1.0)

        await second.say("send", id="b0", stream=stream, command=add())
        await eventually(lambda: is_busy(timing))
        assert {code(await second.send(stream, add())) for _ in range(50)} == {"busy"}

        async def on_the_bus():
            return len({fields[b"json"] for _, fields in await redis.xrange(COMMANDS)})

        async def all_are_there():
            return await on_the_bus() >= 5

        await eventually(all_are_there)
        assert await on_the_bus() == 5

        async with serving():
            await second.until(id="b0")

            async def is_accepted():
                return code(await second.send(stream, add(), id="a3")) == "ok"

            await eventually(is_accepted)
    assert len(await client.read(stream)) == 6


async def test_a_gateway_follows_only_so_many_streams(url, redis, ann):
    async with gateway_on(url, redis, max_streams=1) as gateway, talking(gateway, ann) as talk:
        assert code(await talk.ask("subscribe", subscription=1, stream="wallet", after=0)) == "ok"
        assert code(await talk.ask("subscribe", subscription=2, stream="album", after=0)) == "busy"


@pytest.mark.parametrize(
    ("origin", "host", "listening_on", "expected"),
    [
        (None, "anything", "127.0.0.1", True),
        ("http://localhost:8470", "localhost:8470", "127.0.0.1", True),
        ("http://[::1]:8470", "[::1]:8470", "::1", True),
        ("https://game.example", "game.example", "0.0.0.0", True),
        ("https://listed.example", "127.0.0.1:8470", "127.0.0.1", True),
        ("http://localhost:3000", "localhost:8470", "127.0.0.1", False),
        ("https://listed.example.other.example", "game.example", "0.0.0.0", False),
        ("http://rebound.example:8470", "rebound.example:8470", "127.0.0.1", False),
        ("null", "", "0.0.0.0", False),
        ("http://[", "[", "0.0.0.0", False),
    ],
)
def test_only_the_gateways_own_pages_and_listed_ones_may_call_it(origin, host, listening_on, expected):
    assert is_allowed(origin, host, listening_on, ["https://listed.example"]) is expected


async def test_a_real_socket_is_refused_for_its_origin_its_size_or_a_full_gateway(url, redis, ann):
    listed = "https://listed.example"
    async with (
        gateway_on(url, redis, origins=(listed,), max_sockets=1) as gateway,
        listening(gateway) as address,
        http_client(gateway) as http,
    ):
        assert (await http.post("/v1/guests", headers={"origin": "https://other.example"})).status_code == 403
        asking = {
            "origin": listed,
            "access-control-request-method": "POST",
            "access-control-request-headers": "authorization",
        }
        assert (await http.options("/v1/commands", headers=asking)).headers[
            "access-control-allow-origin"
        ] == listed
        assert (await http.get("/v1/account", headers={"origin": listed})).headers[
            "access-control-allow-origin"
        ] == listed
        assert "RunebusClient" in (await http.get("/client/runebus.js")).text
        assert (await http.get("/client/%2e%2e/%2e%2e/app.py")).status_code == 404

        socket_url = f"ws{address[4:]}/v1/socket"
        with pytest.raises(InvalidStatus, match="403"):
            await connect(socket_url, origin="https://other.example")
        async with connect(socket_url, origin=listed) as first, connect(socket_url) as second:
            assert code(json.loads(await second.recv())) == "busy"
            await first.send("x" * (4 * MAX_MESSAGE_BYTES + 1))
            with pytest.raises(ConnectionClosed):
                await first.recv()
        await eventually(lambda: gateway.presence.sockets == 0)
