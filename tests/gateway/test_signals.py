"""Who is online, signals, and personal data: what a service has besides its streams."""

import pytest

from runebus.extension import RunebusError
from runebus.gateway.socket import signals
from runebus.store.connection import connect
from runebus_contracts.messages import Event
from runebus_contracts.transient_keys import TRANSIENT
from tests.cluster.conftest import cluster, shared_cluster  # noqa: F401
from tests.support.gateway import gateway_on, new_login, talking
from tests.support.waiting import eventually


class Poked(Event, frozen=True):
    by: str


async def listen(talk, **more):
    assert (await talk.ask("subscribe", subscription=1, stream="signals", **more))["type"] == "subscribed"
    update = await talk.hear()
    assert update["events"] == []
    return update


async def is_online(store, players, expected):
    return await store.online(players) == expected


async def reach_players_on_two_gateways(url, redis):
    async with gateway_on(url, redis) as first, gateway_on(url, redis) as second:
        logins = [await new_login(first) for _ in range(3)]
        ann, bob, _ = everybody = [login.account.actor for login in logins]
        store = first.store
        assert await store.signal(everybody, Poked("nobody is there")) == set()
        async with talking(second, logins[0]) as far, talking(second, logins[1]) as bobs:
            async with talking(first, logins[0]) as near:
                for talk in (near, far, bobs):
                    await listen(talk)
                assert await store.online(everybody) == {ann, bob}
                assert await store.signal([ann], Poked("only Ann")) == {ann}
                await store.signal(everybody, Poked("all"))
                for talk in (near, far):
                    assert (await talk.hear())["events"] == [{"type": "poked", "by": "only Ann"}]
                for talk in (near, far, bobs):
                    assert (await talk.hear())["events"] == [{"type": "poked", "by": "all"}]
            bobs.session.close()
            await eventually(lambda: is_online(store, everybody, {ann}))
        await eventually(lambda: is_online(store, everybody, set()))


async def test_a_signal_reaches_just_its_players_on_any_gateway(url, redis):
    await reach_players_on_two_gateways(url, redis)
    assert await redis.keys(f"{TRANSIENT}*") == []


@pytest.mark.long
async def test_it_does_so_on_a_cluster(cluster):  # noqa: F811
    async with connect(cluster.url) as redis:
        await reach_players_on_two_gateways(cluster.url, redis)


async def test_a_gateway_whose_keys_are_lost_says_so_and_carries_on(gateway, redis, ann, monkeypatch):
    monkeypatch.setattr(signals, "HEARTBEAT_SECONDS", 0)
    async with talking(gateway, ann) as talk:
        assert (await listen(talk, after=7))["version"] == 8
        keys = await redis.keys(f"{TRANSIENT}*")
        # So a killed gateway's players go offline by themselves.
        assert all([0 < await redis.ttl(key) <= signals.EXPIRY_SECONDS for key in keys])
        await redis.delete(*keys)
        assert (await talk.hear())["events"] == []
        await gateway.store.signal([ann.account.actor], Poked("again"))
        assert (await talk.hear())["events"] == [{"type": "poked", "by": "again"}]
        await talk.say("unsubscribe", subscription=1)
        with pytest.raises(RunebusError, match="at most 4,096 bytes"):
            await gateway.store.signal([ann.account.actor], Poked("x" * 5_000))


async def test_personal_data_expires_can_be_kept_longer_and_goes_with_its_player(gateway, redis, ann, bob):
    personal, (erased, other) = gateway.store.personal, (ann.account.actor, bob.account.actor)
    for player in (erased, other):
        assert await personal.put(player, "note", b"first", seconds=100) == b"first"
    assert await personal.put(other, "note", b"second", seconds=100) == b"first"
    for seconds in (500, 200):
        await personal.keep(other, "note", seconds=seconds)
    lives = [await redis.ttl(key) for key in await redis.keys(f"{TRANSIENT}*{other}*")]
    assert len(lives) == 2
    assert all(400 < life <= 501 for life in lives)

    await gateway.logins.directory.erase(erased)
    assert await personal.put(erased, "late", b"was on its way", seconds=100) is None
    assert await personal.get([(erased, "note"), (erased, "late"), (other, "note")]) == [None, None, b"first"]
    assert [each async for each in personal.all(other)] == [("note", b"first")]
