"""Starting on a Redis that is full, with no functions loaded, as after an upgrade."""

import pytest
from redis.exceptions import OutOfMemoryError

from runebus.bus.connection import connect
from runebus.bus.functions import Library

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
