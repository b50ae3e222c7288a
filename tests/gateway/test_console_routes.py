import asyncio
from functools import partial

import pytest

from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.file_names import Series
from runebus.analytics.writing.writer import Writer
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches import finding
from runebus_contracts.players import stream_of
from tests.archive.archives import PARTITION, finished_match, sweep_all
from tests.support.gateway import bearer, code, games, new_login
from tests.support.jobs import deployment_with, jobs_of
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, CREATE, envelope, publish


@pytest.fixture
def get(http, operator):
    async def answer(path, **query):
        return (await http.get(path, params=query, headers=bearer(operator))).json()

    return answer


@pytest.fixture
async def bus(url, redis, tmp_path):
    """The gateway finds this archive through the store."""
    bus = Bus(url, redis, BusSettings(), archive=str(tmp_path / "archive"))
    await bus.storage()
    return bus


async def every_page(get, path, items, cursor="before", **query):
    pages = [await get(path, **query)]
    while pages[-1]["next"] is not None:
        pages.append(await get(path, **query, **{cursor: pages[-1]["next"]}))
    return [page[items] for page in pages]


async def test_a_search_finds_live_and_archived_matches_however_far_back(
    get, bus, client, worker, monkeypatch
):
    archived = await finished_match(client)
    await sweep_all(bus)
    assert not await bus.redis.exists(f"rb:{{match.0}}:stream:{archived}")
    live = []
    for _ in range(4):
        await asyncio.sleep(0.002)
        live.insert(0, await client.create_match("tally", [BOB, "player.0.other"]))

    async def found(**query):
        pages = await every_page(get, "/v1/operator/matches", "matches", **query)
        return [[match["stream"] for match in page] for page in pages]

    assert await found(limit=3) == [live[:3], [live[3], archived]]
    assert await found(status="running", limit=4) == [live]
    assert await found(id=archived[-9:]) == await found(status="finished", game="tally") == [[archived]]
    assert await found(game="army") == [[]]
    monkeypatch.setattr(finding, "MAX_MATCHES_SEARCHED", 2)
    monkeypatch.setattr(finding, "MOST_READ", 2)
    assert await found(player=ANN) == await found(id=archived) == [[archived]]
    assert await found(status="finished") == [[], [], [archived]]
    assert len((await get(f"/v1/operator/streams/{archived}/records", states=True))["states"]) == 4


async def test_a_statement_and_pulls_are_paged_from_the_newest(get, bus, client, services):
    wallet, album = stream_of(ANN, "wallet"), stream_of(ANN, "album")
    await client.send(wallet, {"type": "grant_runes", "amount": 50_000, "reason": "a gift"})
    await client.send(album, {"type": "open_album"}, actor=ANN)
    banner = (await get("/v1/odds"))["banners"][0]
    for number in range(3):
        if number == 2:
            await client.send(album, {"type": "rotate_seed"}, actor=ANN)
        pull = await client.send(album, {"type": "pull", "banner": banner["id"], "seed": "s"}, actor=ANN)
        assert pull.ok, pull.error
        await eventually(partial(client.read, album, after=pull.version))

    lines = await every_page(get, f"/v1/operator/players/{ANN}/statement", "lines", limit=2)
    pulls = await every_page(get, f"/v1/operator/players/{ANN}/pulls", "pulls", limit=2)

    purposes = [[line["entry"]["purpose"] for line in page] for page in lines]
    assert purposes == [["pull", "pull"], ["pull", "grant", "start"]]
    assert lines[0][0]["entry"]["balance"] == (await get(f"/v1/streams/{wallet}"))["view"]["balance"]
    assert [[(pull["number"], pull["unproven"]) for pull in page] for page in pulls] == [
        [(3, "the secret seed has not been revealed"), (2, None)],
        [(1, None)],
    ]
    placed = {f"{album}@{each.version}": each.at for each in await client.read(album)}
    assert all(pull["at"] == placed[pull["receipt"]["order"]] for page in pulls for pull in page)
    await client.send(stream_of(BOB, "album"), {"type": "open_album"}, actor=BOB)
    assert await get(f"/v1/operator/players/{BOB}/statement") == {"lines": [], "next": None}
    assert await get(f"/v1/operator/players/{BOB}/pulls") == {"pulls": [], "next": None}


async def test_an_order_that_waits_for_its_payment_is_listed_as_open(get, bus, client):
    album = stream_of(ANN, "album")
    async with hosting(bus, jobs_of(find_deployment().services["gacha"], bus)):
        await client.send(album, {"type": "open_album"}, actor=ANN)
        pull = await client.send(album, {"type": "pull", "banner": "standard", "seed": "s"}, actor=ANN)
    (order,) = (await get(f"/v1/operator/players/{ANN}/pulls"))["open_orders"]
    assert order == {
        "order": f"{album}@{pull.version}",
        "at": pull.at,
        "what": "1 pack of standard",
        "cost": f"{pull.events[0]['price']:,} runes",
    }


async def test_a_crash_shows_as_a_dead_letter_and_a_stuck_saga_that_can_be_traced(get, redis, worker):
    create = {**CREATE, "seats": [ANN, "service.bot"]}
    crashes = [envelope("c2", {"type": "crash"}, actor, correlation=actor) for actor in (ANN, "service.bot")]
    await publish(redis, envelope("c1", create), *crashes)

    status = await get("/v1/operator/status")
    letters = await every_page(get, "/v1/operator/dead-letters", "letters", "offset", limit=1)
    trace = await get("/v1/operator/trace", name=status["stuck"][0]["trace"])

    assert status["dead_letters"] == {"match.0": 2}
    assert [letter["message"]["actor"] for (letter,) in letters] == [ANN, "service.bot"]
    assert (trace["found"], trace["records"][0]["error"]["code"]) == (1, "internal_error")
    assert await get("/v1/operator/trace", name="nothing") == {"records": [], "found": 0}


async def test_an_analyst_reads_the_figures_one_set_at_a_time(gateway, http, get, bus, client, worker):
    await finished_match(client)
    assert "still being built" in (await get("/v1/analyst/stats"))["error"]["message"]
    await Writer(bus, deployment_with(games()), PARTITION).catch_up()
    headers = bearer(await new_login(gateway, "analyst"))

    answers = await asyncio.gather(*(http.get("/v1/analyst/stats", headers=headers) for _ in range(2)))

    assert sorted(map(code, answers)) == ["busy", "ok"]
    (figures,) = (answer.json() for answer in answers if answer.is_success)
    assert [(game["game"], game["matches"]) for game in figures["games"]] == [("tally", 1)]
    assert (await get("/v1/analyst/stats", game="' OR true --"))["games"] == []
    storage = await bus.storage()
    await storage.write(
        (await Tables(deployment_with(), storage).listing()).parts[Series(PARTITION)][0].name, b"damaged"
    )
    assert "runebus tables rebuild" in (await get("/v1/analyst/stats"))["error"]["message"]


async def test_bad_parameters_are_named(get):
    for path, name, value in (
        ("/v1/analyst/stats", "since", 10**18),
        ("/v1/analyst/stats", "top", 0),
        ("/v1/operator/matches", "status", "lost"),
        ("/v1/operator/trace", "name", "x" * 201),
        ("/v1/operator/status", "stuck_seconds", -1),
        (f"/v1/operator/players/{ANN}/pulls", "before", 0),
        ("/v1/operator/players/bot.idle/statement", "player", ""),
        ("/v1/operator/players/wallet.0.a/pulls", "player", ""),
    ):
        error = (await get(path, **{name: value}))["error"]
        assert (error["code"], error["message"].partition(":")[0]) == ("bad_request", name), path
