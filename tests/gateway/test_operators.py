import asyncio

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from tests.archive.archives import sweep_all
from tests.support.gateway import bearer, code, new_login, talking
from tests.support.wire import add, stream_key


async def test_an_operator_creates_reads_and_forks_a_match_under_their_own_actor(
    http, client, matches, ann, bob, operator
):
    http.headers.update(bearer(operator))
    create = {
        "type": "create_match",
        "game": "tally",
        "seats": [ann.account.actor, bob.account.actor],
        "seed": 7,
    }
    body = {"id": "c1", "stream": "match", "command": create}
    first, again, other = [
        (await http.post("/v1/operator/commands", json=body | more)).json() for more in ({}, {}, {"id": "c2"})
    ]
    stream = first["stream"]
    assert again == first | {"retry": True}
    assert other["stream"] != stream
    for amount in (2, 3):
        await client.send(stream, add(amount), actor=ann.account.actor)

    page = (await http.get(f"/v1/operator/streams/{stream}/records?limit=2&states=true")).json()
    assert page["records"][0]["actor"] == "operator." + operator.account.actor.split(".")[2]
    assert page["records"][0]["events"][0]["seed"] == "7"
    assert ([state["total"] for state in page["states"]], page["next"]) == ([0, 2], 2)
    as_bob = await http.get(
        f"/v1/operator/streams/{stream}/updates", params={"actor": bob.account.actor, "include": "view"}
    )
    assert {update["match"]["seat"] for update in as_bob.json()["updates"]} == {1}
    fork = (
        await http.post(
            f"/v1/operator/matches/{stream}/forks",
            json={"id": "f1", "at": 2, "seats": [bob.account.actor, "bot.random"]},
        )
    ).json()
    assert (await http.get(f"/v1/streams/{fork['stream']}")).json()["view"]["total"] == 2
    assert code(await http.get("/v1/operator/streams/match.0.none/records")) == "not_found"


async def test_a_player_lists_their_own_matches_and_an_analyst_all(gateway, http, client, worker, ann):
    streams = []
    for seat in (ann.account.actor, "player.0.other") * 3:
        streams.insert(0, await client.create_match("tally", [seat, "bot.idle"]))
        await asyncio.sleep(0.002)

    async def listed(login, **query):
        page = (await http.get("/v1/matches", params=query, headers=bearer(login))).json()
        return [match["stream"] for match in page["matches"]], page["next"]

    assert await listed(ann, limit=2) == ([streams[1], streams[3]], streams[3])
    assert await listed(ann, limit=2, before=streams[3]) == ([streams[5]], None)
    assert await listed(ann, status="finished") == await listed(ann, player="player.0.other") == ([], None)
    assert await listed(await new_login(gateway, "analyst")) == (streams, None)


async def test_a_matchs_pinned_content_is_its_games(http, client, matches, ann):
    stream = await client.create_match("elementar", ["player.0.a", "player.0.b"])
    pinned = await http.get(f"/v1/matches/{stream}/content", headers=bearer(ann))
    assert "units" in pinned.json()
    assert pinned.content == (await http.get("/v1/games/elementar/content")).content
    assert code(await http.get("/v1/games/gacha/content")) == "not_found"
    assert (await http.get("/v1/games/tally/content")).json() is None
    assert {"elementar", "army", "tcg"} < {game["name"] for game in (await http.get("/v1/games")).json()}


async def test_an_analyst_follows_a_log_from_its_end(gateway, http, client, tally, ann):
    http.headers.update(bearer(await new_login(gateway, "analyst")))
    end = (await http.get("/v1/analyst/logs")).json()["match.0"]
    waiting = asyncio.create_task(http.get("/v1/analyst/logs/match.0", params={"after": end, "wait": True}))
    await client.send(tally, add(5), actor=ann.account.actor)
    page = (await waiting).json()
    assert [record["version"] for record in page["records"]] == [2]
    rest = await http.get("/v1/analyst/logs/match.0", params={"after": page["next"]})
    assert rest.json() == {"records": [], "next": page["next"]}
    assert code(await http.get("/v1/analyst/logs/match.1")) == "not_found"


async def test_an_archived_match_is_served_as_it_was_live(
    url, redis, gateway, http, client, tally, ann, operator, tmp_path
):
    await client.send(tally, {"type": "resign"}, actor=ann.account.actor)

    async def everything():
        paths = (
            f"streams/{tally}",
            f"streams/{tally}/updates?include=view",
            f"operator/streams/{tally}/records?states=1",
            "matches",
        )
        answers = [
            (await http.get(f"/v1/{path}", headers=bearer(operator))).raise_for_status().text
            for path in paths
        ]
        async with talking(gateway, ann) as talk:
            await talk.say("subscribe", subscription=1, stream=tally, after=0, include=["view"])
            return answers, await talk.until(type="update", version=2)

    live = await everything()
    await sweep_all(Bus(url, redis, BusSettings(), archive=str(tmp_path)))
    assert not await redis.exists(stream_key(tally))
    assert await everything() == live
