"""Suspension and erasure, from the account to everything that shows or seats a player."""

import asyncio

import pytest

from runebus.bus.partitions import ensure_partitions
from runebus.features.matchmaking.leaderboards import rebuild
from runebus.features.matchmaking.standings import read_leaderboard
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.players import player_exists
from runebus_contracts import gateway_keys as keys
from runebus_contracts import matchmaking as m
from runebus_contracts.ids import Partition
from runebus_contracts.match import Resign
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking import PROFILE
from tests.archive.archives import IDLE_AT_ONCE, sweep_all
from tests.matchmaking.live import ANN, BOB, CAT
from tests.matchmaking.test_ladder_on_the_bus import board_is, duel
from tests.support.gateway import bearer, gateway_on, http_client, new_login
from tests.support.processes import runebus
from tests.support.store import store_on
from tests.support.waiting import eventually

QUICK = {"queue": {"gather_ms": 0, "window": 10**6}}


def set_status(world, player, status):
    world.send(stream_of(player, "profile"), m.SetAccountStatus(status))


async def test_a_suspension_takes_the_rank_away_and_reinstating_brings_it_back(live, url, redis):
    accounts = Directory(redis)
    ada = (await accounts.create("Ada")).actor
    await live.set_terms(**QUICK)
    first, _ = await duel(live, ada, BOB), await duel(live, ada, CAT)
    await board_is(live, {ada: (1, 60), BOB: (2, 0), CAT: (2, 0)})
    await live.audit_passes()

    await accounts.set_suspended(ada, True)
    await board_is(live, others := {BOB: (1, 0), CAT: (1, 0)})
    assert (await live.client.send(pairing_of(first), VoidMatch("cheating"))).ok
    await live.until(ada, lambda profile: profile.voided)
    await duel(live, BOB, CAT)
    await board_is(live, others := {BOB: (1, 30), CAT: (2, 0)})
    await rebuild(store_on(redis), ["wager"])
    await board_is(live, others)
    async with gateway_on(url, redis) as gateway, http_client(gateway) as http:
        for role, status, name in (("player", 404, None), ("operator", 200, "Ada")):
            headers = bearer(await new_login(gateway, role))
            assert (await http.get(f"/v1/players/{ada}", headers=headers)).status_code == status
            assert (await http.get(f"/v1/names?actor={ada}", headers=headers)).json() == {ada: name}

    await accounts.set_suspended(ada, False)
    await board_is(live, {ada: (1, 30), BOB: (1, 30), CAT: (3, 0)})
    await accounts.erase(ada)
    await board_is(live, others)
    await live.audit_passes()


async def test_with_no_service_running_the_commands_still_reach_the_leaderboard(idle, url, redis):
    ada = (await Directory(redis).create("Ada")).actor
    async with idle.running():
        await idle.set_terms(**QUICK)
        await duel(idle, ada, BOB)
        await board_is(idle, {ada: (1, 30), BOB: (2, 0)})
    for command, players in (("suspend", 1), ("reinstate", 2), ("erase", 1)):
        await asyncio.to_thread(runebus, "player", command, "Ada", "--redis", url)
        assert (await read_leaderboard(store_on(redis), "wager")).players == players


async def test_a_player_who_is_only_in_the_archive_exists_is_ranked_and_can_be_erased(live, redis):
    accounts = Directory(redis)
    ada = (await accounts.create("Ada")).actor
    await live.set_terms(**QUICK)
    await duel(live, ada, BOB)
    await board_is(live, ranks := {ada: (1, 30), BOB: (2, 0)})
    await live.ask(CAT, m.ConfirmAccount(), actor="service.matchmaking")

    async def are_archived():
        await sweep_all(live.bus, IDLE_AT_ONCE, Partition("profile", 0), PROFILE)
        return not await redis.keys("*:stream:profile.*")

    await eventually(are_archived)
    assert await player_exists(redis, ["profile"], CAT)
    assert await rebuild(store_on(redis), ["wager"]) == 2
    await board_is(live, ranks)
    await accounts.erase(ada)
    await board_is(live, {BOB: (1, 0)})
    await live.audit_passes()


async def test_what_was_done_to_accounts_under_0_1_0_is_heard_too(idle, redis):
    await ensure_partitions(redis, 2)
    old = {
        "player.0.named": {"name": "Ada"},
        "player.1.barred": {"suspended": 1},
        "player.1.freed": {"name": "Bo", "suspended": 0},
    }
    for actor, fields in old.items():
        await redis.hset(keys.account(actor), mapping={"role": "player", "created_at": 1, **fields})
    for actor in ("player.1.gone", *old):
        await redis.xadd(keys.CHANGES, {"actor": actor})
    async with idle.running("matchmaking"):
        await idle.until("player.0.named", lambda profile: profile.named)
        await idle.until("player.1.barred", lambda profile: profile.status == "suspended")
        await idle.until("player.1.gone", lambda profile: profile.status == "erased")
        await idle.until("player.1.freed", lambda profile: profile.named and profile.status == "active")


@pytest.mark.parametrize("status", ["suspended", "erased"])
def test_the_ticket_is_closed_and_no_new_one_is_given(world, status):
    world.join(ANN)
    world.run()
    set_status(world, ANN, status)
    world.join(BOB)
    world.wait(30)
    assert (world.matches(), world.profile(ANN).closed.code) == ([], "suspended")
    assert world.ask(ANN, m.PlayBot("wager")) == "suspended"
    set_status(world, ANN, "active")
    assert world.ask(ANN, m.PlayBot("wager")) == (None if status == "suspended" else "suspended")


def test_the_invitation_closes_and_the_wish_for_a_rematch_is_withdrawn(world):
    world.ask(ANN, m.Invite("wager"))
    world.run()
    assert world.ask(BOB, m.AcceptInvitation(f" {world.profile(ANN).open.code.upper()}\u200b\n")) is None
    world.run()
    (match,) = world.profile(BOB).playing
    world.send(match, Resign(), BOB)
    world.run()
    world.ask(ANN, m.Rematch())
    world.ask(CAT, m.Invite("wager"))
    world.run()
    code = world.profile(CAT).open.code
    assert world.profile(BOB).recent[match].rematch_wanted_by == (ANN,)

    for player in (ANN, CAT):
        set_status(world, player, "suspended")
    world.run()
    world.ask(BOB, m.AcceptInvitation(code))
    world.run()
    assert world.profile(BOB).recent[match].rematch_wanted_by == ()
    assert world.profile(BOB).closed.code == "invitation_closed"


def test_a_ticket_that_a_failed_pairing_gives_back_does_not_wait_again(world):
    world.down.add("wallet")
    for player in (ANN, BOB):
        world.join(player)
    world.wait(30, until=lambda: world.profile(ANN).open.pairing)
    set_status(world, ANN, "suspended")
    world.wait(80, until=lambda: world.profile(ANN).open is None)
    assert world.profile(ANN).closed.code == "suspended"
