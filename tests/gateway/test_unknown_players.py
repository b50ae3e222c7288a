"""An operator's routes need a player who exists."""

import secrets

from runebus.bus.leases.registry import registered_kinds
from runebus.bus.streams.reading import stream_key, stream_version
from runebus_contracts.players import stream_of
from tests.support.gateway import bearer, code

GIFT = {"type": "grant_runes", "amount": 5, "reason": "a gift"}


def send(http, operator, stream, command):
    body = {"id": secrets.token_hex(4), "stream": stream, "command": command}
    return http.post("/v1/operator/commands", json=body, headers=bearer(operator))


async def test_a_mistyped_actor_gets_no_gift_and_shows_no_runes(http, redis, services, operator):
    assert code(await send(http, operator, "wallet.0.typo", GIFT)) == "not_found"
    assert (
        code(await send(http, operator, "album.0.typo", {"type": "grant_cards", "card": 1, "reason": "r"}))
        == "not_found"
    )
    assert not await stream_version(redis, "wallet.0.typo")
    for path in (
        "streams/wallet.0.typo",
        "streams/profile.0.typo/updates",
        "operator/streams/wallet.0.typo/updates?actor=player.0.typo",
        "operator/players/player.0.typo/statement",
        "operator/players/player.0.typo/pulls",
    ):
        assert (await http.get(f"/v1/{path}", headers=bearer(operator))).status_code == 404, path


async def test_a_stream_that_nobody_owns_makes_no_player(http, redis, services, operator):
    await redis.xadd(stream_key("queue.0.typo"), {"json": "{}"}, id="1-0")
    assert "queue" in await registered_kinds(redis)
    assert code(await send(http, operator, "wallet.0.typo", GIFT)) == "not_found"


async def test_an_account_a_stream_or_a_seat_makes_a_player_and_an_erasure_ends_the_gifts(
    http, gateway, client, services, operator, ann
):
    await client.create_match("tally", ["player.0.seated", "player.0.other"])
    assert code(await send(http, operator, "album.0.own", {"type": "open_album"})) == "ok"
    wallet = stream_of(ann.account.actor, "wallet")
    for stream in (wallet, "wallet.0.seated", "wallet.0.own"):
        assert (await http.get(f"/v1/streams/{stream}", headers=bearer(operator))).status_code == 200
        assert code(await send(http, operator, stream, GIFT)) == "ok"
    await gateway.logins.directory.erase(ann.account.actor)
    assert code(await send(http, operator, wallet, GIFT)) == "not_found"
    assert (await http.get(f"/v1/streams/{wallet}", headers=bearer(operator))).json()["view"][
        "balance"
    ] == 10_005
