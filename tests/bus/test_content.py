"""A match pins its content by hash."""

import hashlib

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus.operations.audit import audit
from runebus_contracts import keys
from runebus_domain.kernel import ContentFolder
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import ANN, BOB, add


class Numbers(msgspec.Struct, frozen=True):
    bonus: int


@pytest.fixture
def game(tmp_path):
    (tmp_path / "bonus.json").write_text("10")
    return msgspec.structs.replace(
        tally.GAME,
        content=ContentFolder(Numbers, tmp_path),
        decide=lambda state, command, turn: [tally.Added(command.amount + turn.content.bonus, 0)],
    )


async def amount_added(client, stream):
    record = await client.send(stream, add(1), actor=ANN)
    return record.events[0]["amount"] if record.ok else record.error.code


async def test_content_is_stored_once_under_its_hash(redis, client, serving, game):
    async with serving([game]):
        streams = [await client.create_match("tally", [ANN, BOB]) for _ in range(2)]

    digest = hashlib.sha256(b'{"bonus":10}').hexdigest()
    assert [(await client.read(stream))[0].events[0]["content"] for stream in streams] == [digest, digest]
    assert await redis.keys("rb:{content}:*") == [keys.content(digest).encode()]


async def test_a_match_keeps_its_content_when_the_files_or_the_published_content_change(
    redis, client, serving, game
):
    async with serving([game]):
        first = await client.create_match("tally", [ANN, BOB])
    (game.content.path / "bonus.json").write_text("20")
    async with serving([game]):
        second = await client.create_match("tally", [ANN, BOB])
        await redis.hset(keys.CURRENT_CONTENT, "tally", await ContentStore(redis).put(b'{"bonus":30}'))
        third = await client.create_match("tally", [ANN, BOB])
        fork = await client.fork_match(first, 1)

        assert [await amount_added(client, stream) for stream in (first, second, third, fork)] == [
            11,
            21,
            31,
            11,
        ]
    report = await audit(redis, [MatchDecider({"tally": game})])
    assert (report.redecided, report.differences) == (8, [])


async def test_altered_content_is_never_used(redis, client, serving, game):
    async with serving([game]):
        stream = await client.create_match("tally", [ANN, BOB])
    await redis.set((await redis.keys("rb:{content}:*"))[0], b'{"bonus":99}')
    async with serving([game]):
        assert await amount_added(client, stream) == "internal_error"
