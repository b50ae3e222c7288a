"""Starting on a Redis that is full, with no functions loaded, as after an upgrade."""

import asyncio
import json
from asyncio import to_thread

import pytest
from redis import Redis
from redis.exceptions import OutOfMemoryError

from runebus.bus.functions import Library
from runebus.client import BusClient
from runebus.store.connection import connect
from tests.support.processes import RUNEBUS, runebus, until_ready
from tests.support.waiting import wait_until

SOURCE = """
local function set(keys, args) return redis.call('SET', keys[1], args[1]) end
redis.register_function{function_name = 'rb_grow' .. SUFFIX, callback = set, flags = {}}
redis.register_function{function_name = 'rb_free' .. SUFFIX, callback = set, flags = {'allow-oom'}}
"""


async def test_a_function_that_a_full_store_cannot_load_runs_by_its_own_flags(own_server):
    async with connect(own_server.url) as redis:
        await redis.config_set("maxmemory", 1)
        await Library(SOURCE).call(redis, "free", ["rb:x"], "kept")
        with pytest.raises(OutOfMemoryError):
            await Library(SOURCE).call(redis, "grow", ["rb:x"], "refused")
        assert await redis.get("rb:x") == b"kept"


@pytest.mark.long
async def test_up_starts_on_a_full_store_and_empties_it_so_that_play_resumes(own_server, tmp_path):
    """Only the match service ran before, so the readers of its log have all of it before them."""
    store, admin = ("--redis", own_server.url, "--data", tmp_path), Redis.from_url(own_server.url)
    with until_ready(*RUNEBUS, "serve", "match", *store):
        async with BusClient(own_server.url, timeout=60) as client:
            # They must take more memory than the connections of `up` will, which is about 3 MB.
            streams = await asyncio.gather(
                *(client.create_match("elementar", ["player.a", "player.b"]) for _ in range(2_000))
            )
            await asyncio.gather(*(client.send(s, {"type": "resign"}, actor="player.a") for s in streams))
    admin.function_flush()
    admin.delete(*admin.keys("*:reply:*"))

    def has_freed_all():
        info = admin.info()
        return (info["connected_clients"], info["lazyfree_pending_objects"]) == (1, 0)

    wait_until(has_freed_all)
    full = admin.info()["used_memory"] - 500_000
    admin.config_set("maxmemory", full)

    for command in (
        ["status"],
        ["archive", "status"],
        ["partitions"],
        ["replicas"],
        ["dead-letters", "list"],
    ):
        await to_thread(runebus, *command, *store)
    await to_thread(runebus, "backup", tmp_path / "backup", *store)
    with pytest.raises(OutOfMemoryError):
        admin.set("rb:x", 1)

    with until_ready(*RUNEBUS, "up", *store, "--port", 0, "--partitions", 2):
        async with BusClient(own_server.url, timeout=90) as client:
            assert await client.create_match("elementar", ["player.a", "player.b"])
    assert json.loads(runebus("replay", streams[0], "--json", *store).stdout.splitlines()[0])
    assert admin.config_get("maxmemory")["maxmemory"] == str(full)
    admin.close()
