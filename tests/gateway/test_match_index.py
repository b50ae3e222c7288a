"""Lists of matches come from indexes, which must give what a search of every match would."""

import asyncio
import itertools
import random

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.matches import finding, index, listing
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus.matches.listing import newest_matches
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.archive.archives import sweep_all
from tests.support.gateway import bearer
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, codes, envelope, publish, stream_key

CAT = "player.0.cat"
KEYS = PartitionKeys(Partition("match", 0))
FILTERS = [
    MatchFilter(status=status, player=player, seen_by=seen_by, game=game)
    for status, player, seen_by, game in itertools.product(
        (None, "running", "finished"), (None, ANN), (None, CAT), (None, "tally")
    )
]


@pytest.fixture
async def bus(url, redis, tmp_path):
    bus = Bus(url, redis, BusSettings(), archive=str(tmp_path / "archive"))
    await bus.storage()
    return bus


async def create(redis, names, seats=(ANN, BOB), rated=False):
    command = {"type": "create_match", "game": "tally", "seats": seats, "rated": rated}
    creations = (envelope("c", command, "operator.eve", f"match.0.{name}") for name in names)
    assert set(codes(await publish(redis, *creations))) == {"ok"}


async def end(redis, names):
    abort = {"type": "abort_match", "reason": "over"}
    await publish(
        redis, *(envelope("a", abort, stream=f"match.0.{name}", actor="operator.eve") for name in names)
    )


async def found(finder, wanted, before=None):
    return [match async for match in finder.candidates(wanted, before, 7) if wanted.admits(match)]


async def check_against_a_search(redis, finder):
    everything = [match async for match in newest_matches(redis)]
    for wanted in FILTERS:
        matches = await found(finder, wanted)
        assert len(set(matches)) == len(matches)
        assert set(matches) == set(filter(wanted.admits, everything))
        assert [each.created_at for each in matches] == sorted((m.created_at for m in matches), reverse=True)
        if matches:
            middle = len(matches) // 2
            assert await found(finder, wanted, matches[middle].stream) == matches[middle + 1 :]
    running = {match.stream for match in everything if match.status == "running"}
    assert {match.stream for match in await finder.unfinished()} == running


async def test_the_indexes_agree_with_a_search_through_archiving_and_a_rollback(
    bus, redis, serving, monkeypatch
):
    monkeypatch.setattr(index, "PAGE", 9)
    dice, finder, names = random.Random(20), MatchFinder(redis), []

    async def play(groups):
        async with serving():
            for _ in range(groups):
                new = [f"{dice.getrandbits(40):x}" for _ in range(dice.randint(1, 16))]
                await create(redis, new, dice.sample([ANN, BOB, CAT], 2), dice.random() < 0.5)
                names.extend(new)
            await end(redis, dice.sample(names, len(names) // 3))

    # As a store of 0.1.0 is: some matches are in the archive before there is any index.
    await play(12)
    await sweep_all(bus)
    await check_against_a_search(redis, finder)
    earlier = {key: await redis.dump(key) async for key in redis.scan_iter("rb:{match.0}:*")}
    await play(3)
    await check_against_a_search(redis, finder)
    await redis.delete(*await redis.keys("rb:{match.0}:*"))
    for key, value in earlier.items():
        await redis.restore(key, 0, value)
    await play(2)
    await sweep_all(bus)
    await check_against_a_search(redis, finder)


async def test_a_match_that_is_lost_while_it_is_indexed_is_not_counted(redis, worker, monkeypatch):
    await create(redis, ["kept"])
    await create(redis, ["lost"])
    read_facts = index.PartitionIndex._facts

    async def then_roll_back(*args):
        facts = await read_facts(*args)
        await redis.zrem(KEYS.streams, "match.0.lost")
        return facts

    monkeypatch.setattr(index.PartitionIndex, "_facts", then_roll_back)
    assert [match.stream for match in await MatchFinder(redis).unfinished()] == ["match.0.kept"]


async def test_a_match_that_could_not_be_read_when_it_was_indexed_is_found_once_it_can(redis, worker):
    await create(redis, ["away"])
    await end(redis, ["away"])
    finder, key = MatchFinder(redis), stream_key("match.0.away")
    await redis.rename(key, "rb:aside")
    assert await found(finder, MatchFilter(player=ANN)) == []
    await redis.rename("rb:aside", key)
    assert len(await found(finder, MatchFilter(player=ANN))) == 1


async def test_a_store_whose_index_is_still_being_built_is_searched(redis, worker, monkeypatch):
    monkeypatch.setattr(finding, "MOST_CAUGHT_UP", 2)
    monkeypatch.setattr(finding, "KEEP_UP_SECONDS", 0.01)
    await create(redis, "abcd")
    await end(redis, "ab")
    finder = MatchFinder(redis)
    assert len(await found(finder, MatchFilter(player=ANN))) == 4
    assert not await redis.exists(KEYS.lasting_lists)
    assert len(await finder.unfinished()) == 2
    await end(redis, "c")
    async with finder.keeping_up():
        await eventually(lambda: redis.exists(KEYS.lasting_lists))
    assert await redis.hkeys(KEYS.live) == [b"match.0.d"]


async def test_a_list_reads_only_the_matches_that_it_gives(redis, http, worker, ann, monkeypatch):
    await create(redis, ["rated"], rated=True)
    await create(redis, ["own"], [ann.account.actor, BOB])
    await create(redis, range(300))
    read, summary = [], listing._summary
    monkeypatch.setattr(listing, "_summary", lambda *a: read.append(a[0]) or summary(*a))
    for query in ({"status": "running"}, {}, {"game": "tally"}):
        read.clear()
        page = (await http.get("/v1/matches", params=query, headers=bearer(ann))).json()
        assert [match["stream"] for match in page["matches"]] == read == ["match.0.own", "match.0.rated"]
    for odd in ({"player": "a b\0"}, {"game": "é "}, {"before": "nothing"}, {"before": "wallet.0.x"}):
        assert (await http.get("/v1/matches", params=odd, headers=bearer(ann))).json()["matches"] == []
    # A match that has left for the archive may take 300 bytes in all, and takes about 255 without these.
    assert await redis.memory_usage(KEYS.lasting_lists, samples=0) < 302 * 30 + 1_000


async def test_a_search_that_stops_short_goes_on_and_gives_away_no_private_id(
    redis, http, worker, ann, monkeypatch
):
    monkeypatch.setattr(finding, "MAX_MATCHES_SEARCHED", 2)
    monkeypatch.setattr(finding, "MOST_READ", 2)
    await create(redis, ["rated"], rated=True)
    await asyncio.sleep(0.002)
    await create(redis, [f"private{number}" for number in range(5)])
    pages, query = [], {"player": BOB}
    while not pages or pages[-1]["next"]:
        pages.append((await http.get("/v1/matches", params=query, headers=bearer(ann))).json())
        query["before"] = pages[-1]["next"]
    assert [[match["stream"] for match in page["matches"]] for page in pages] == [[], [], ["match.0.rated"]]
    assert "private" not in str(pages)


async def test_a_search_reads_only_its_days_and_its_game_and_owns_up_to_what_it_cannot_read(redis, worker):
    for name in "abc":
        await asyncio.sleep(0.002)
        await create(redis, [name])
    finder = MatchFinder(redis)
    newest, middle, _ = await found(finder, MatchFilter())
    for more in ({}, {"player": ANN}, {"game": "tally"}, {"status": "running"}):
        page = await finder.search(
            MatchFilter(since=middle.created_at, until=newest.created_at, **more), None, 9
        )
        assert (page.matches, page.searched, page.next) == ([middle], 1, None)
    assert (await finder.search(MatchFilter(game="army"), None, 9)).searched == 0
    await redis.delete(stream_key(middle.stream))
    assert (await finder.search(MatchFilter(player=ANN), None, 9)).unreadable == 1
