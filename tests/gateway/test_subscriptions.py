import asyncio

from runebus.bus.partitions import ensure_partitions
from runebus.client import BusClient
from runebus.gateway.socket import outbox
from runebus.store.connection import connect
from runebus_contracts.gateway import MAX_SUBSCRIPTIONS, Closing
from tests.support.gateway import bearer, code, gateway_on, new_login, talking
from tests.support.processes import worker_process
from tests.support.waiting import eventually
from tests.support.wire import add


def versions(messages):
    return [message["version"] for message in messages if message["type"] == "update"]


async def test_a_move_reaches_both_seats_and_a_spectator_with_what_each_asked_for(gateway, tally, ann, bob):
    async with (
        talking(gateway, ann) as first,
        talking(gateway, bob) as second,
        talking(gateway, await new_login(gateway)) as spectator,
    ):
        talks = {first: [], second: ["view", "moves"], spectator: ["moves", "text"]}
        for talk, include in talks.items():
            await talk.say("subscribe", subscription=5, stream=tally, include=include)
            subscribed, present = await talk.until(type="update")
            assert (subscribed["version"], present["version"], present["events"]) == (1, 1, [])
        await first.say("send", id="c1", stream=tally, command=add(4))
        bare, seated, watching = [(await talk.until(type="update"))[-1] for talk in talks]
        assert len(gateway.live_streams) == 1
    assert len(gateway.live_streams) == 0

    events = [{"type": "added", "amount": 4, "total": 4}]
    assert bare == {
        "type": "update",
        "stream": tally,
        "version": 2,
        "events": events,
        "at": bare["at"],
        "subscription": 5,
    }
    assert (seated["view"]["total"], seated["match"]["seat"], seated["waiting"]) == (4, 1, [0, 1])
    assert add(9) in seated["moves"]
    assert (watching["moves"], watching["narration"]) == ([], [[["added amount=4 total=4", ""]]])
    assert "view" not in watching


async def test_resuming_in_the_thick_of_play_has_no_gap_and_no_repeat(gateway, client, tally, ann):
    async def play():
        for _ in range(30):
            await asyncio.gather(
                *(client.send(tally, add(amount), actor=ann.account.actor) for amount in (1, 1, 0))
            )

    playing, seen = asyncio.create_task(play()), []
    while len(seen) < 61:
        async with talking(gateway, ann) as talk:
            await talk.say("subscribe", subscription=1, stream=tally, after=len(seen), include=["view"])
            seen += (await talk.until(version=min(len(seen) + 7, 61), type="update"))[1:]
    await playing
    assert [(update["version"], update["view"]["total"]) for update in seen] == [
        (n + 1, n) for n in range(61)
    ]


async def test_a_repeated_command_is_applied_once_on_any_socket(gateway, tally, ann):
    async with talking(gateway, ann) as first, talking(gateway, ann) as second:
        await second.say("subscribe", subscription=1, stream=tally, after=1)
        outcomes = [await talk.send(tally, add(), id="once") for talk in (first, first)]
        reused = await first.send(tally, add(2), id="once")
        stale = await first.send(tally, add(), expect=1)
        await first.send(tally, add())
        assert versions(await second.until(type="update", version=3)) == [2, 3]
    assert [(outcome["version"], outcome.get("retry")) for outcome in outcomes] == [(2, None), (2, True)]
    assert (code(reused), code(stale)) == ("id_reused", "stale_version")


async def test_commands_sent_without_waiting_keep_their_order(gateway, tally, ann):
    async with talking(gateway, ann) as talk:
        for version in range(1, 41):
            await talk.say("send", id=f"c{version}", stream=tally, command=add(), expect=version)
        assert {code(outcome) for outcome in await talk.until(id="c40")} == {"ok"}


async def test_a_subscription_that_cannot_be_served_is_ended_by_name(gateway, redis, tally, ann):
    await ensure_partitions(redis, 2)
    cases = {
        "not_found": [{"stream": "match.0.none"}, {"stream": "match.1.none"}, {"stream": "match.2.none"}],
        "unknown_version": [{"stream": tally, "after": 2}],
        "forbidden": [{"stream": "secret.0.x"}],
        "bad_request": [
            {"stream": "match"},
            {"stream": tally, "include": ["seed"]},
            {"stream": tally, "after": -1},
        ],
    }
    async with talking(gateway, ann) as talk:
        for expected, requests in cases.items():
            for request in requests:
                problem = await talk.ask("subscribe", subscription=3, **request)
                assert (code(problem), problem["subscription"]) == (expected, 3)
        assert len(gateway.live_streams) == 0
        for number in range(MAX_SUBSCRIPTIONS):
            assert code(await talk.ask("subscribe", subscription=number, stream=tally, after=1)) == "ok"
        assert code(await talk.ask("subscribe", subscription=99, stream=tally)) == "too_many_subscriptions"
        for number in range(MAX_SUBSCRIPTIONS):
            await talk.say("unsubscribe", subscription=number)
        await talk.send(tally, add())
        assert await talk.is_quiet()
        assert len(gateway.live_streams) == 0


async def test_many_subscriptions_share_one_connection_to_the_store(gateway, redis, client, worker, ann, bob):
    seats = [ann.account.actor, bob.account.actor]
    streams = await asyncio.gather(*(client.create_match("tally", seats) for _ in range(50)))
    before = (await redis.info("clients"))["blocked_clients"]
    async with talking(gateway, ann) as talk:
        for number, stream in enumerate(streams):
            await talk.ask("subscribe", subscription=number, stream=stream, after=1)
        assert (await redis.info("clients"))["blocked_clients"] < before + 5


async def test_a_slow_reader_is_dropped_and_resumes_at_its_own_pace(
    gateway, client, tally, ann, bob, monkeypatch
):
    monkeypatch.setattr(outbox, "MAX_UNREAD_BYTES", 2_000)
    async with talking(gateway, ann) as slow, talking(gateway, bob) as quick:
        for talk in (slow, quick):
            await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        for version in range(2, 42):
            await client.send(tally, add(), actor=ann.account.actor)
            assert (await quick.hear())["version"] == version
        assert await slow.hear() == Closing.TOO_SLOW
    async with talking(gateway, ann) as again:
        await again.say("subscribe", subscription=1, stream=tally, after=1)
        await asyncio.sleep(0.05)
        assert versions(await again.until(type="update", version=41)) == list(range(2, 42))


async def test_a_subscriber_outlasts_a_restart_of_the_store(own_server):
    async with connect(own_server.url) as redis, gateway_on(own_server.url, redis) as gateway:
        ann = await new_login(gateway)
        with worker_process(own_server.url):
            async with BusClient(own_server.url) as client, talking(gateway, ann) as talk:
                stream = await client.create_match("tally", [ann.account.actor, "bot.idle"])
                await talk.ask("subscribe", subscription=1, stream=stream, after=1)
                own_server.kill()
                assert code(await talk.hear()) == "busy"
                await eventually(lambda: not gateway.is_healthy)
                own_server.start()
                await client.send(stream, add(), actor=ann.account.actor)
                while code(await talk.ask("subscribe", subscription=1, stream=stream, after=1)) == "busy":
                    await asyncio.sleep(0.05)
                await talk.say("send", id="c1", stream=stream, command=add())
                assert versions(await talk.until(type="update", version=3)) == [2, 3]
                await eventually(lambda: gateway.is_healthy)


async def test_a_replay_comes_in_pages_with_a_view_for_each_step(http, client, tally, ann):
    for _ in range(4):
        await client.send(tally, add(), actor=ann.account.actor)
    totals, after = [], 0
    while after is not None:
        query = {"after": after, "limit": 2, "include": "view"}
        page = (await http.get(f"/v1/streams/{tally}/updates", params=query, headers=bearer(ann))).json()
        totals.append([update["view"]["total"] for update in page["updates"]])
        after = page["next"]
    assert totals == [[0, 1], [2, 3], [4]]
    assert (await http.get(f"/v1/streams/{tally}", headers=bearer(ann))).json()["view"]["total"] == 4
