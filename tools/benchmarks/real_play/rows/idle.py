"""Guests take the starter pack and leave. It measures what a second group adds to Redis. Then all return."""

import asyncio
import re
from collections import Counter
from time import perf_counter

from msgspec.json import decode

from runebus.bench.system import NO_RATE_LIMIT
from runebus.bench.target import for_each
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    in_pairs,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import Server, running

FIRST, SECOND = 100, 500
KINDS = ("wallet", "album", "profile")
SOON = ("--retain-seconds", "0.5", "--sweep-seconds", "0.2")
IDLE_SOON = ("--idle-seconds", "1")
# The archiver is taken to have finished when the memory hasn't fallen for this long.
STEADY_SECONDS = 2.5
# A key that expires sooner than this isn't what a guest leaves behind.
LASTING_SECONDS = 3_600
STARTER = {"type": "take_starter_pack"}

# A guest's login, and all that they could read before they left.
Visit = tuple[dict[str, object], list[object]]


async def measure(build: Build, scale: float) -> Figures:
    flags = (*NO_RATE_LIMIT, *SOON, *(IDLE_SOON if build.has_flag(IDLE_SOON[0]) else ()))
    count = scaled(SECOND, scale)
    async with running(build, flags) as server:
        visits = await for_each(range(scaled(FIRST, scale)), lambda _: _visit(server, does_more=True))
        before, allocated = await _memory_at_rest(server), await _allocated(server)
        visits += await for_each(range(count), lambda _: _visit(server))
        added = await _memory_at_rest(server)
        added.subtract(before)
        allocated = await _allocated(server) - allocated
        whole = await for_each(visits, lambda visit: _is_all_back(server, visit))
    return {
        # The keys' sizes are estimates that leave some overhead out, and the allocator's count is noisy.
        "bytes of Redis a guest": max(added.total(), allocated) / count,
        "bytes a guest, by the allocator": allocated / count,
        "bytes a guest, by the keys": added.total() / count,
        **{f"bytes a guest: {keys}": size / count for keys, size in sorted(added.items()) if size >= count},
        "guests who lost something": whole.count(False),
    }


async def _visit(server: Server, *, does_more: bool = False) -> Visit:
    """With `does_more`, the guest also leaves a wallet and a profile to come back to."""
    browser = server.browser()
    profile = await server.pages.arrive(browser)
    album = await server.pages.open_shop(browser)
    await browser.send("album", STARTER)
    while not (view := decode(await browser.get("/v1/streams/album")))["view"]["cards"]:
        await album.reaches(view["version"] + 1)
    if does_more:
        await browser.send("wallet", {"type": "open_wallet"})
        await browser.send("profile", {"type": "invite", "game": "elementar"})
        await browser.send("profile", {"type": "cancel_ticket"})
        while (view := decode(await browser.get("/v1/streams/profile")))["view"]["ticket"]:
            await profile.reaches(view["version"] + 1)
    holdings = await _holdings(browser)
    browser.close()
    return browser.login, holdings


async def _holdings(browser: Browser) -> list[object]:
    paths = [f"/v1/streams/{kind}{part}" for kind in KINDS for part in ("", "/updates")]
    return [decode(await browser.get(path)) for path in ("/v1/account", *paths)]


async def _is_all_back(server: Server, visit: Visit) -> bool:
    (login, holdings), browser = visit, server.browser()
    # Their token would have expired by now.
    browser.login = decode(
        await browser.request("POST", "/v1/tokens", {"refresh_token": login["refresh_token"]})
    )
    await server.pages.arrive(browser)
    await server.pages.open_shop(browser)
    is_same = await _holdings(browser) == holdings
    # The worker must remember too, and not only the gateway.
    is_refused = (await browser.send("album", STARTER, may_fail=["starter_taken"])).error is not None
    browser.close()
    return is_same and is_refused


async def _memory_at_rest(server: Server) -> Counter[str]:
    await server.settle()
    sizes, fell = await _memory(server), perf_counter()
    least = sizes.total()
    while perf_counter() < fell + STEADY_SECONDS:
        await asyncio.sleep(0.5)
        sizes = await _memory(server)
        if sizes.total() < least:
            least, fell = sizes.total(), perf_counter()
    return sizes


async def _allocated(server: Server) -> int:
    memory = await server.redis.info("memory")
    return memory["used_memory"] - memory["mem_clients_normal"] - memory["mem_aof_buffer"]


async def _memory(server: Server) -> Counter[str]:
    """By sort of key, as in `album stream`."""
    keys, sizes = await server.redis.keys(), Counter[str]()
    pipeline = server.redis.pipeline(transaction=False)
    for key in keys:
        pipeline.memory_usage(key, samples=0).ttl(key)
    for key, (size, ttl) in zip(keys, in_pairs(await pipeline.execute()), strict=True):
        if ttl == -1 or ttl > LASTING_SECONDS:
            sort = re.match(r"rb:(?:\{([a-z_]*)[^}]*\}:?)?([a-z_]*)", key.decode(errors="replace"))
            sizes[" ".join(filter(None, sort.groups())) if sort else "other"] += size or 0
    return sizes


ROW = Row(
    "idle",
    "A guest who took the starter pack and left",
    measure,
    [Target("bytes of Redis a guest", 600, "itself"), Target("guests who lost something", 0, "itself")],
)
