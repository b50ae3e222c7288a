"""What readers of a match's past share, and what they must not."""

import asyncio
from collections import Counter

import pytest

from runebus.gateway.access.matches import MatchKind
from runebus.gateway.subscriptions.checkpoints import EVERY
from runebus_contracts.gateway import VERSIONS_IN_INTRO
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support.gateway import bearer, code, new_login, talking
from tests.support.wire import add, envelope, publish, stream_key


@pytest.fixture
def calls(monkeypatch):
    calls = Counter()

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: calls.update([name]) or method(*args))

    count(MatchDecider, "evolve")
    count(MatchKind, "show")
    return calls


async def add_ones(redis, stream, login, count):
    actor = login.account.actor
    await publish(redis, *(envelope(f"m{n}", add(), stream=stream, actor=actor) for n in range(count)))


async def totals(http, login, stream, after, limit=1):
    query = {"after": after, "limit": limit, "include": "view"}
    page = await http.get(f"/v1/streams/{stream}/updates", params=query, headers=bearer(login))
    return [update["view"]["total"] for update in page.json()["updates"]]


async def test_a_version_is_reached_from_a_snapshot_or_from_where_another_reader_passed(
    redis, http, gateway, ann, bob, tally, calls
):
    await add_ones(redis, tally, ann, 240)
    snapshot = int((await redis.get(f"rb:{{match.0}}:snapshot:{tally}")).split()[0])
    calls.clear()
    assert (await http.get(f"/v1/streams/{tally}", headers=bearer(ann))).json()["view"]["total"] == 240
    assert calls["evolve"] == 241 - snapshot
    assert await totals(http, ann, tally, 190) == [190]
    for after in (0, 49, 50, 51, 149, 195):
        calls.clear()
        assert await totals(http, bob, tally, after, 2) == [after, after + 1]
        assert calls["evolve"] <= EVERY + 2


async def test_a_past_update_is_made_once_for_each_audience(redis, http, gateway, ann, tally, calls):
    await add_ones(redis, tally, ann, 9)
    spectators = [await new_login(gateway) for _ in range(3)]
    calls.clear()
    for spectator in spectators:
        assert await totals(http, spectator, tally, 0, 10) == list(range(10))
    assert calls["show"] == 10
    page = await http.get(f"/v1/streams/{tally}/updates?include=view", headers=bearer(ann))
    assert {update["match"]["seat"] for update in page.json()["updates"]} == {0}


async def test_nothing_that_was_kept_outlives_a_rollback(redis, http, ann, tally):
    await add_ones(redis, tally, ann, EVERY + 9)
    assert await totals(http, ann, tally, EVERY + 5) == [EVERY + 5]
    entries = await redis.xrange(stream_key(tally))
    await redis.delete(stream_key(tally))
    # The store goes back to version 40, and each later move is made again at another time, as a 2.
    for number, (entry, fields) in enumerate(entries):
        again = fields[b"json"].replace(b'"amount":1', b'"amount":2')
        await redis.xadd(stream_key(tally), {"json": again if number >= 40 else fields[b"json"]}, entry)
    assert await totals(http, ann, tally, EVERY + 5) == [39 + 2 * (EVERY + 5 - 39)]
    await redis.xdel(stream_key(tally), *(entry for entry, _ in entries[20:]))
    assert (await http.get(f"/v1/streams/{tally}", headers=bearer(ann))).json()["version"] == 20


async def test_an_intro_has_what_the_routes_give_each_audience(http, gateway, client, matches, ann, bob):
    await gateway.logins.directory.upgrade(ann.account.actor, "Ann", "a long password")
    seats = [ann.account.actor, bob.account.actor]
    stream, told = await client.create_match("tcg", seats), set()
    for login in (ann, bob, await new_login(gateway), ann):
        http.headers.update(bearer(login))
        async with talking(gateway, login) as talk:
            intro = (await talk.ask("subscribe", subscription=1, stream=stream, intro=True))["intro"]
            assert code(await talk.hear()) == "ok"
            refused = await talk.ask("subscribe", subscription=2, stream="wallet", intro=True)
        past = (await http.get(f"/v1/streams/{stream}/updates?include=text")).json()["updates"]
        assert intro["narration"] == [sentence for update in past for sentence in update["narration"]]
        assert intro["content"] == (await http.get(f"/v1/matches/{stream}/content")).json()
        assert intro["names"] == {seats[0]: "Ann", seats[1]: None}
        assert code(refused) == "bad_request"
        told.add(str(intro["narration"]))
    assert len(told) == 3


async def test_a_crowd_shares_one_load_one_story_and_one_present(redis, gateway, ann, tally, calls):
    await add_ones(redis, tally, ann, VERSIONS_IN_INTRO + 9)
    crowd, all_in = [await new_login(gateway) for _ in range(20)], asyncio.Barrier(20)

    async def watch(login):
        async with talking(gateway, login) as talk:
            answer = await talk.ask("subscribe", subscription=1, stream=tally, intro=True, include=["view"])
            present = await talk.hear()
            await all_in.wait()
        return len(answer["intro"]["narration"]), present["view"]["total"]

    calls.clear()
    assert set(await asyncio.gather(*map(watch, crowd))) == {(VERSIONS_IN_INTRO, VERSIONS_IN_INTRO + 9)}
    assert calls == {"evolve": VERSIONS_IN_INTRO + 10, "show": 2}
