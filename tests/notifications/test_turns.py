import asyncio

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.extension import Store
from runebus.features.notifications import turns
from runebus.features.notifications.service import SERVICE
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches.live import LiveMatch
from runebus_domain.notifications.inbox import INBOX, view
from tests.gateway.conftest import ann, bob, gateway, matches  # noqa: F401
from tests.support.gateway import talking
from tests.support.jobs import jobs_of
from tests.support.processes import runebus
from tests.support.waiting import eventually

# ruff: noqa: F811

NEVER = 3_600
WATCHED = "rb:{match.0}:turns:watched"


@pytest.fixture
def store(url, redis):
    return find_deployment().store(Bus(url, redis, BusSettings()))


@pytest.fixture
def notifying(url, redis, monkeypatch):
    """`async with notifying(*looks)` is one life of the service."""
    monkeypatch.setattr(turns, "SWEEP_SECONDS", 0.02)

    def start(*looks):
        monkeypatch.setattr(turns, "LOOKS", looks)
        bus = Bus(url, redis, BusSettings())
        return hosting(bus, [job for job in jobs_of(SERVICE, bus) if job.kind in ("match", "inbox")])

    return start


@pytest.fixture
async def match(client, store, matches, ann, bob):
    stream = await client.create_match("elementar", [ann.account.actor, bob.account.actor])
    return await LiveMatch.open(client, store.matches, stream)


async def end_turn(match):
    (seat,) = match.waiting
    while match.waiting == (seat,):
        assert (await match.play(seat, match.legal_moves(seat)[0])).ok
        await match.catch_up()


async def told(store, match, seats):
    """Waits until just these seats have it in their inboxes."""

    async def look():
        found = []
        for seat, player in enumerate(match.match.created.seats):
            inbox = (await store.load(INBOX, player.replace("player", "inbox"))).state
            links = [each.link for each in view(inbox, await store.now()).notifications]
            found += [seat] * links.count(f"match/{match.stream}")
        return tuple(found) == seats

    await eventually(look)


async def test_a_player_who_has_left_is_told_until_they_move_even_across_restarts(
    notifying, store, match, url
):
    async with notifying(NEVER):
        await eventually(lambda: store.redis.scard(WATCHED))
    async with notifying(0.05, NEVER):
        await told(store, match, match.waiting)
    first = match.match.created.seats[match.waiting[0]]
    printed = await asyncio.to_thread(runebus, "notifications", first, "--redis", url)
    assert "unread  It's your turn in elementar." in printed.stdout

    await end_turn(match)
    async with notifying(0.05, NEVER):
        await told(store, match, match.waiting)
        assert (await match.play(0, {"type": "resign"})).ok
        await told(store, match, ())
        await eventually(lambda: is_forgotten(store))


async def is_forgotten(store):
    return not await store.redis.keys("rb:{match.0}:turns:*")


async def test_a_match_of_players_who_are_online_is_folded_only_once_play_is_slow(
    notifying, store, match, gateway, ann, bob, monkeypatch
):
    async def both_are_online():
        return len(await store.online(match.match.created.seats)) == 2

    asked, folded = [], []
    online, current_step = Store.online, Store.current_step
    async with talking(gateway, ann), talking(gateway, bob):
        await eventually(both_are_online)
        monkeypatch.setattr(Store, "online", lambda *args: asked.append(1) or online(*args))
        monkeypatch.setattr(Store, "current_step", lambda *args: folded.append(1) or current_step(*args))
        async with notifying(0.01, NEVER):
            await eventually(lambda: asked)
            await end_turn(match)
            await eventually(lambda: len(asked) > 1)
        assert not folded
        async with notifying(0.01, 0.1):
            await told(store, match, match.waiting)
