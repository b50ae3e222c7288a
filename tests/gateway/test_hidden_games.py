"""A store in which the card game was played, and then a deployment that offers only the army battle."""

import os
from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.errors import RunebusError
from runebus.extension import GAMES, Service, events_in
from runebus.gateway.gateway import open_gateway
from runebus.gateway.settings import GatewaySettings
from runebus.host.content import project
from runebus.host.content.catalogue import Catalogue
from runebus.host.deployment import find_deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.web.listing import ui_files
from runebus_contracts.gacha import GrantCards
from runebus_contracts.match import ForkMatch
from runebus_contracts.matchmaking import PlayBot, ResultRecorded, TicketMatched
from runebus_contracts.players import stream_of
from tests.support.gateway import UNHURRIED, bearer, http_client, new_login, talking
from tests.support.processes import runebus

CARD = 106
REFUSED = [
    ("album", {"type": "take_starter_pack"}),
    ("album", {"type": "sell_cards", "card": CARD, "copies": 1}),
    ("album", {"type": "buy_materials", "material": "glovewort"}),
    ("profile", {"type": "play_bot", "game": "tcg"}),
    ("profile", {"type": "join_queue", "game": "tcg", "mode": "casual"}),
    ("profile", {"type": "invite", "game": "tcg"}),
    ("profile", {"type": "rematch"}),
]


def army_alone():
    return find_deployment(games=["Army"])


def workers(bus, deployment):
    return hosting(
        bus, [job for each in deployment.services.values() for job in jobs_of(each, bus, deployment)]
    )


@asynccontextmanager
async def hiding_gateway(bus):
    async with (
        open_gateway(bus, GatewaySettings(**UNHURRIED), army_alone()) as gateway,
        http_client(gateway) as http,
    ):
        yield gateway, http


async def until(client, stream, event):
    async for record in client.follow(stream):
        for found in events_in(record, event):
            return found
    raise AssertionError(stream)


async def test_a_hidden_game_is_gone_for_players_whichever_process_hides_it_and_its_history_stays(
    url, redis, client
):
    bus, everything = Bus(url, redis, BusSettings()), find_deployment()
    catalogue = Catalogue(list(everything.services.values()))
    await catalogue.publish(ContentStore(redis), "shop", catalogue.folder("shop").path, by="ops")
    async with hiding_gateway(bus) as (gateway, http):
        ann, operator = await new_login(gateway), await new_login(gateway, "operator")
        actor = ann.account.actor
        profile, album = stream_of(actor, "profile"), stream_of(actor, "album")
        async with workers(bus, everything), talking(gateway, ann) as talk:
            assert (await client.send(album, GrantCards(CARD, "a gift", 2), actor="operator.ops")).ok
            assert (await client.send(profile, PlayBot("tcg"), actor=actor)).ok
            match = (await until(client, profile, TicketMatched)).match
            assert (await client.send(match, {"type": "resign"}, actor=actor)).ok
            await until(client, profile, ResultRecorded)

            # The first makes the socket's quick way to each partition.
            assert "error" not in await talk.send("album", {"type": "open_album"})
            for kind, command in REFUSED:
                assert (await talk.send(kind, command))["error"]["code"] == "unknown_game", command

        gone = ("shop", "odds", "cards", "decks", "receipts", "games/tcg/content", "leaderboards/tcg")
        of_match = (f"streams/{match}", f"streams/{match}/updates", f"matches/{match}/content")
        for path in (
            *(f"/v1/{path}" for path in (*gone, *of_match)),
            "/ui/games/tcg/view.js",
            "/ui/rules/tcg.json",
        ):
            assert (await http.get(path, headers=bearer(ann))).status_code == 404, path
        for path in ("games", "matches", "history", f"players/{actor}", "streams/profile?include=view"):
            answer = (await http.get(f"/v1/{path}", headers=bearer(ann))).raise_for_status()
            assert not [word for word in ("tcg", "elementar", "Tarnished") if word in answer.text], path
        for path in ("matches", f"streams/{match}?include=view"):
            assert "tcg" in (await http.get(f"/v1/{path}", headers=bearer(operator))).text

    async with workers(bus, army_alone()):
        attempts = [(stream_of(actor, kind), command, actor) for kind, command in REFUSED] + [
            (album, GrantCards(CARD, "a gift", 2), "operator.ops"),
            ("match.0.a", {"type": "create_match", "game": "tcg", "seats": [actor, "b"]}, "operator.ops"),
            ("match.0.b", ForkMatch(match, 1), "operator.ops"),
        ]
        for stream, command, sender in attempts:
            assert (await client.send(stream, command, actor=sender)).error.code == "unknown_game", command
        assert (await client.send(profile, PlayBot("army"), actor=actor)).ok
        fork = ForkMatch(await client.create_match("army", [actor, "b"]), 1)
        assert (await client.send("match.0.c", fork, actor="operator.ops")).ok
    kept = await everything.store(bus).load(everything.aggregates["album"].decider, album)
    assert kept.state.owned(CARD).copies == 2
    runebus("audit", "--redis", url, env=os.environ | {"RUNEBUS_GAMES": "army"})


def test_the_shop_and_the_wallet_have_pages_only_where_something_uses_them(tmp_path, monkeypatch):
    def pages(games, **more):
        services = {name: find_deployment().services[name] for name in ("gacha", "ledger", "matchmaking")}
        files = ui_files(games, {**services, **more}, hides_games=True)
        assert "services/ledger/console.js" in files
        return [name for name in ("gacha", "ledger", "inventory") if f"services/{name}/play.js" in files]

    army = {"army": GAMES["army"]}
    assert pages(army) == []
    assert pages(army, clans=Service("clans", moves_money=True)) == ["ledger"]
    assert pages(army, clans=Service("clans", requires=["ledger"])) == []
    assert pages({"tcg": replace(GAMES["tcg"], collection=None)}) == ["ledger"]
    inventory = find_deployment().services["inventory"]
    assert pages(army, inventory=inventory) == ["gacha"]
    (tmp_path / "inventory").mkdir()
    monkeypatch.setenv(project.VARIABLE, str(tmp_path))
    assert pages(army, inventory=inventory) == ["gacha", "ledger", "inventory"]
    assert pages({"tcg": GAMES["tcg"]}) == ["gacha", "ledger"]
    (tmp_path / "matchmaking").mkdir()
    assert pages(army) == []
    (tmp_path / "matchmaking/pots.toml").write_text("[army.ladder]\nfee = 5")
    assert pages(army) == ["ledger"]


def test_a_game_that_is_not_installed_is_refused_by_name():
    with pytest.raises(RunebusError, match=r"--games.*'chess'.*army.*pip install"):
        find_deployment(games=["army", "chess"])
