"""Changed rules are deployed in mid-match, with old and new servers side by side."""

import asyncio
import itertools
import json
import os
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from runebus.client.gateway import GatewayClient
from runebus_contracts.match import CreateMatch
from tests.support.jobs import FEATURES
from tests.support.processes import ROOT, RUNEBUS, runebus, until_ready
from tests.support.waiting import eventually
from tests.upgrades.relay import Leap, Step

SERVICES = ("match", "gateway")
WITHOUT = ",".join([*FEATURES, "analytics", "archive"])


def installed(folder, version):
    """The environment of a process that has this version of the game."""
    (info := folder / version / "relay-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: relay\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[runebus.games]\nrelay = tests.upgrades.relay:{version}\n")
    return {**os.environ, "PYTHONPATH": f"{info.parent}{os.pathsep}{ROOT}", "RUNEBUS_WITHOUT": WITHOUT}


def port_of(server):
    return int(server.ready.partition(" http=")[2].split()[0].rpartition(":")[2].rstrip("/"))


@asynccontextmanager
async def load_balancer(*servers):
    """Gives each new connection to the next server."""
    ports = itertools.cycle(map(port_of, servers))

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def connect(reader, writer):
        back, forth = await asyncio.open_connection("127.0.0.1", next(ports))
        await asyncio.gather(copy(reader, forth), copy(back, writer))

    async with await asyncio.start_server(connect, "127.0.0.1") as listener:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"


async def test_no_request_fails_the_old_match_keeps_its_rules_and_audit_decides_every_record(
    url, redis, client, tmp_path
):
    old, new, forgetful = (installed(tmp_path, version) for version in ("FIRST", "SECOND", "ALONE"))
    serve = ("serve", *SERVICES, "--redis", url, "--port", 0, "--partitions", 3, "--lease-seconds", 60)

    async def holder(partition):
        return (await redis.get(f"rb:{{match.{partition}}}:lease:match") or b"").decode()

    async def until_held(partition, server):
        async def is_held():
            return f"-{server.pid}-" in await holder(partition)

        await eventually(is_held)

    async with AsyncExitStack() as stack:
        start = lambda env: stack.enter_context(until_ready(*RUNEBUS, *serve, env=env))  # noqa: E731
        first, second = start(old), start(old)
        logins = []
        for _ in range(2):
            async with GatewayClient(f"http://127.0.0.1:{port_of(second)}") as guest:
                logins.append(await guest.join_as_guest())
        create = partial(
            client.send,
            command=CreateMatch("relay", tuple(each.account.actor for each in logins)),
            actor="operator.eve",
        )

        async def players(*servers):
            """Their sockets go to the first server, and on to the next if it closes them."""
            addresses = [await stack.enter_async_context(load_balancer(*servers)) for _ in logins]
            clients = (
                GatewayClient(at, login=login, timeout=60)
                for at, login in zip(addresses, logins, strict=True)
            )
            return [await stack.enter_async_context(each) for each in clients]

        async def play(seats, match, commands, first=0):
            for number, command in enumerate(commands, first):
                assert (await seats[number % 2].send(match, command)).error is None

        await create("match.2.old")
        on_old = await players(second)
        await play(on_old, "match.2.old", [Step()] * 2)

        refusal = runebus(*serve, env=forgetful, status=1).stderr
        assert "would strand live matches" in refusal
        assert "match.2.old" in refusal

        third = start(new)
        await until_held(2, third)
        await create("match.2.new")
        await play(on_old, "match.2.old", [Step()] * 2)
        await play(on_old, "match.2.new", [Step()] * 2)

        # The partition with both matches falls to the old server that is left.
        first.terminate()
        await until_held(2, second)
        await play(on_old, "match.2.old", [Step()] * 2)
        assert f"-{second.pid}-" in await holder(2)

        (watcher, _), movers = await players(second, third), await players(second, third)
        updates = watcher.follow("match.2.new", after=3, include=["view"])
        watching = asyncio.ensure_future(anext(updates))
        await play(on_old, "match.2.new", [Step()] * 3)
        await play(movers, "match.2.new", [Leap()] * 2, first=1)
        await play(on_old, "match.2.old", [Step()] * 2)
        await until_held(2, third)

        seen = [await watching, *[await anext(updates) for _ in range(4)]]
        assert [update.view["metres"] for update in seen] == [6, 8, 10, 13, 16]
        ended = await movers[0].get("/v1/streams/match.2.old", include="view")
        assert (ended["view"], ended["match"]["rules"]) == ({"total": 8, "moves": 8}, 1)
        assert ended["match"]["finished"]["ranks"] == [2, 1]

    log = [json.loads(fields[b"json"]) for _, fields in await redis.xrange("rb:{match.2}:log")]
    # A command is deferred if the new server has been too busy to announce itself. That is no outcome.
    assert {record["error"]["code"] for record in log if "error" in record} <= {"deferred"}
    assert not await redis.exists("rb:{match.2}:dead")
    report = json.loads(runebus("audit", "--json", "--redis", url, env=new).stdout)
    assert (report["redecided"], report["folded_only"], report["differences"]) == (17, 0, [])
