import pytest

from runebus.bus.partitions import ensure_partitions
from runebus.matches.reader import MatchReader
from tests.support import tally
from tests.support.wire import ANN, BOB, CREATE, MATCH, add, stream_key


@pytest.fixture
async def origin(redis, client, worker):
    """Totals by version: 0, 3, 7, 3, 10. Version 5 ends it."""
    await client.send(MATCH, {**CREATE, "setup": {"goal": 10}, "rated": True})
    for command in (add(3), add(4), {"type": "undo"}, add(7)):
        assert (await client.send(MATCH, command, actor=ANN)).ok


async def test_a_fork_starts_from_the_state_of_any_step(redis, client, origin):
    reader = MatchReader(redis, {"tally": tally.GAME})
    for version in range(1, 5):
        fork = await reader.step_at(await client.fork_match(MATCH, version))
        assert fork.state.state == (await reader.step_at(MATCH, version)).state.state


async def test_a_fork_is_unrated_has_a_new_seed_and_leaves_its_origin_alone(client, origin):
    before = await client.read(MATCH)
    fork = await client.fork_match(MATCH, 4, seats=["player.0.cy", BOB])
    ((created, *inherited),) = [record.events for record in await client.read(fork)]

    assert (created["rated"], created["origin"]) == (False, {"stream": MATCH, "version": 4})
    assert created["seed"] != before[0].events[0]["seed"]
    assert [event["type"] for event in inherited] == ["goal_set", "added"]
    assert (await client.send(fork, {"type": "undo"}, actor="player.0.cy")).error.code == "nothing_to_undo"
    assert (await client.send(fork, add(1), actor="player.0.cy")).events[0]["total"] == 4
    assert await client.read(MATCH) == before


async def test_a_fork_in_another_partition_replays_without_its_origin(redis, client, origin):
    await ensure_partitions(redis, 2)
    assert (await client.send("match.1.f", {"type": "fork_match", "origin": MATCH, "at": 3})).ok
    await redis.delete(stream_key())
    assert (await MatchReader(redis, {"tally": tally.GAME}).step_at("match.1.f")).state.state.total == 7


@pytest.mark.parametrize(
    ("changes", "actor", "code"),
    [
        ({"at": 5}, "operator.admin", "match_finished"),
        ({"at": 6}, "operator.admin", "unknown_version"),
        ({"at": 0}, "operator.admin", "unknown_version"),
        ({"origin": "match.0.nope"}, "operator.admin", "unknown_match"),
        ({"origin": "wallet.0.ann"}, "operator.admin", "unknown_match"),
        ({"seats": [ANN]}, "operator.admin", "bad_seats"),
        ({}, ANN, "forbidden"),
    ],
)
async def test_a_fork_that_cannot_be_made_is_refused_by_name(client, origin, changes, actor, code):
    record = await client.send(
        "match.0.f", {"type": "fork_match", "origin": MATCH, "at": 2, **changes}, actor=actor
    )
    assert record.error.code == code
