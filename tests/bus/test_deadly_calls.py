"""Real servers, and a plug-in that loops in them or ends them."""

import asyncio
import re
import signal
from contextlib import aclosing, contextmanager

import pytest

from runebus.client import Refused
from runebus.client.gateway import GatewayClient
from runebus.operations.dead_letters import dead_letters
from tests.support import unruly
from tests.support.processes import RUNEBUS, until_ready
from tests.support.unruly import misbehave
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, COMMANDS, CREATE, LOG, MATCH, add, codes, envelope, publish, stored

OTHER = "match.0.other"
QUICK = ("--lease-seconds", 0.3)


@pytest.fixture
def environment(tmp_path):
    return unruly.installed(tmp_path / "first")


@pytest.fixture
def server(url, environment):
    @contextmanager
    def start(*words, env=environment):
        with until_ready(*RUNEBUS, *words, "--redis", url, "--port", 0, env=env) as process:
            process.url = re.search(r"http=(\S+)", process.ready)[1]
            yield process

    start.url = url
    return start


def create(stream, **more):
    return envelope("create", {**CREATE, "game": "unruly", **more}, "operator.admin", stream)


async def causes(redis):
    return [letter.cause async for letter in dead_letters(redis)]


async def until_ended(process):
    await eventually(lambda: process.poll() is not None)


@pytest.mark.long
async def test_with_a_loop_in_one_match_another_is_answered_and_the_server_restarts(redis, client, server):
    with server("up") as process:
        looping, other = [await client.create_match("unruly", [ANN, BOB]) for _ in range(2)]
        loop = await client.submit(looping, misbehave("loop"), actor=ANN)
        assert (await client.send(other, add(), actor=ANN, timeout=10)).ok
        assert (await loop).error.code == "internal_error"
        await redis.xadd(COMMANDS, {"json": envelope("again", misbehave("loop", salt=1), stream=looping)})
        process.terminate()
        await until_ended(process)
        assert process.returncode == 0
    with server("up") as process:
        assert (await client.send(other, add(), actor=ANN, timeout=10)).version == 3
        assert (await client.send(looping, add(), actor=ANN)).version == 2
        process.terminate()
        await until_ended(process)
    # On a slow machine the client repeats the command, and each repeat has a letter too.
    assert set(await causes(redis)) == {
        "OverBudget: `match misbehave` took more than its 1 s of processor time"
    }


@pytest.mark.parametrize(
    ("deed", "cause"),
    [
        ("segfault", "signal 11"),
        pytest.param("loop_in_c", "couldn't be interrupted", marks=pytest.mark.long),
    ],
)
async def test_a_command_ends_its_server_only_once(redis, server, deed, cause):
    with server("serve", "match", *QUICK) as process:
        await publish(redis, create(MATCH), create(OTHER))
        await redis.xadd(COMMANDS, {"json": envelope("bad", misbehave(deed))})
        await until_ended(process)
    with server("serve", "match", *QUICK):
        later = [envelope("a", add(), stream=OTHER), envelope("b", add()), envelope("bad", misbehave(deed))]
        assert codes(await publish(redis, *later)) == ["ok", "ok", "internal_error"]
    letters = [letter async for letter in dead_letters(redis)]
    assert [cause in letter.cause and "in decide" in letter.error for letter in letters] == [True, True]


async def test_servers_that_share_no_files_still_find_the_commands_that_end_them(redis, server, tmp_path):
    deeds = ["exit", "kill", "loop_in_c"]
    for payload in (
        create(MATCH),
        *(envelope(deed, misbehave(deed)) for deed in deeds),
        envelope("a", add()),
    ):
        await redis.xadd(COMMANDS, {"json": payload})
    # It may be gone before it is ready.
    command = [*RUNEBUS, "serve", "match", "--redis", server.url, *map(str, QUICK)]
    first = await asyncio.create_subprocess_exec(*command, env=unruly.installed(tmp_path / "elsewhere"))
    await first.wait()
    assert await redis.xlen(LOG) == 0
    with server("serve", "match", *QUICK):
        await eventually(lambda: redis.xlen(LOG))
    assert len(await stored(redis)) == 2
    assert await causes(redis) == [
        "ProcessEnded: the call ends its process with exit status 0",
        f"ProcessEnded: the call ends its process with signal 9 ({signal.strsignal(9)})",
        "ProcessEnded: the call was over its budget and couldn't be interrupted",
    ]


@pytest.mark.long
async def test_a_command_is_not_blamed_for_a_pause_or_for_kills_from_outside(redis, server):
    with server("serve", "match", *QUICK) as process:
        await publish(redis, create(MATCH))
        paused = asyncio.create_task(publish(redis, envelope("paused", misbehave("work_after_a_pause"))))
        await asyncio.to_thread(process.stdout.readline)
        await asyncio.sleep(2.5)
        process.send_signal(signal.SIGCONT)
        assert codes(await paused) == ["ok"]
        await redis.xadd(COMMANDS, {"json": envelope("killed", misbehave("work_aloud"))})
        await asyncio.to_thread(process.stdout.readline)
    for _ in range(2):
        with server("serve", "match", *QUICK) as process:
            if await redis.xlen(LOG) < 3:
                await asyncio.to_thread(process.stdout.readline)
    with server("serve", "match", *QUICK):
        await publish(redis, envelope("a", add()))
    assert [record["id"] for record in await stored(redis)] == ["create", "paused", "killed", "a"]
    assert await causes(redis) == []


@pytest.mark.long
async def test_a_view_ends_the_gateway_only_once_and_one_that_loops_not_at_all(redis, server, serving):
    async with serving([unruly.GAME]):
        await publish(redis, create(MATCH), create(OTHER), create("match.0.loop"))
        await publish(redis, envelope("a", misbehave("exit", "view")))
        await publish(redis, envelope("a", misbehave("loop", "view"), stream="match.0.loop"))

    async def look(client, stream):
        async with aclosing(client.follow(stream, include=["view"])) as updates:
            return await anext(updates)

    with server("serve", "gateway") as process:
        async with GatewayClient(process.url) as client:
            await client.join_as_guest()
            looking = asyncio.create_task(look(client, MATCH))
            await until_ended(process)
            looking.cancel()
    with server("serve", "gateway") as process:
        async with GatewayClient(process.url) as client:
            await client.join_as_guest()
            for stream in (MATCH, "match.0.loop"):
                with pytest.raises(Refused, match="internal_error"):
                    await look(client, stream)
            assert (await look(client, OTHER)).view["total"] == 0


@pytest.mark.long
async def test_a_bot_that_exits_or_loops_hurts_neither_its_server_nor_the_other_bots(redis, server, serving):
    streams = {MATCH: "exit", "match.0.loop": "loop", OTHER: "work"}
    async with serving([unruly.GAME]):
        with server("serve", "matchmaking", *QUICK) as process:
            await publish(redis, *(create(stream, bots=[None, "first"]) for stream in streams))
            await publish(
                redis, *(envelope("a", misbehave(deed, "bot"), stream=at) for at, deed in streams.items())
            )
            await eventually(lambda: redis.xrange(f"rb:{{match.0}}:stream:{OTHER}", "3-0"))
            assert process.poll() is None
    assert len(await stored(redis)) == 2
