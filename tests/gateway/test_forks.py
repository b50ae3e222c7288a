import asyncio

import pytest

from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.support.gateway import bearer, code, games
from tests.support.waiting import eventually

COMMANDS = PartitionKeys(Partition("match", 0)).commands


@pytest.fixture
def staff(http, operator):
    http.headers.update(bearer(operator))
    return http


@pytest.mark.parametrize(
    ("seat", "cause"),
    [
        ("player.0.nobody", "there is no player player.0.nobody"),
        ("margit", "there is no player margit"),
        ("bot.genius.1", "tally has no bot.genius.1; its bots are"),
    ],
)
async def test_a_fork_refuses_a_seat_that_nobody_could_play(staff, tally, ann, seat, cause):
    fork = {"at": 1, "seats": [ann.account.actor, seat]}
    command = {"id": "f", "stream": "match", "command": {"type": "fork_match", "origin": tally, **fork}}

    for path, body in ((f"matches/{tally}/forks", {"id": "f", **fork}), ("commands", command)):
        answer = await staff.post(f"/v1/operator/{path}", json=body)
        assert (code(answer), cause in answer.text) == ("not_found", True)


async def test_a_fork_seats_no_erased_player(gateway, staff, tally, ann):
    gone = (await gateway.logins.directory.create()).actor
    await gateway.logins.directory.erase(gone)

    body = {"id": "f", "at": 1, "seats": [ann.account.actor, gone]}
    assert "is erased" in (await staff.post(f"/v1/operator/matches/{tally}/forks", json=body)).text


async def test_a_fork_that_waits_for_the_match_service_is_cancelled(staff, serving, client, redis, ann, bob):
    async def has_commands(count):
        return await redis.xlen(COMMANDS) >= count

    async with serving(games().values()):
        origin = await client.create_match("tally", [ann.account.actor, bob.account.actor])
        assert (await staff.delete("/v1/operator/forks?id=f")).json()["error"]["code"] == "unknown_match"
    before = await redis.xlen(COMMANDS)
    fork = asyncio.create_task(staff.post(f"/v1/operator/matches/{origin}/forks", json={"id": "f", "at": 1}))
    await eventually(lambda: has_commands(before + 1))
    cancel = asyncio.create_task(staff.delete("/v1/operator/forks?id=f"))
    await eventually(lambda: has_commands(before + 2))

    async with serving(games().values()):
        assert "error" not in (await cancel).json()
        records = await client.read((await fork).json()["stream"])
    assert [record.events[-1].get("reason") for record in records[1:]] == ["aborted"]
