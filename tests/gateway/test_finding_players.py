"""The staff find a player by any part of a name, and are told who an actor is."""

import pytest

from runebus.gateway.accounts import name_search
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.http.app import http_app
from runebus.host.deployment import find_deployment
from runebus_contracts import gateway_keys as keys
from runebus_contracts.mismatch import expected
from runebus_contracts.spelling import fields_of, type_of
from runebus_domain.kernel import names
from tests.support.gateway import bearer

LONG = "Wolfeschlegelsteinhausenberger"
NAMES = [
    "Margit Fell",
    "Rockefeller",
    "Fellow",
    "Søren Müller",
    "Straße",
    "İpek O\u2019Neil",
    "山田太郎",
    "カタナ",
]
NAMES += ["Ёжик", "Łukasz_99", "🐉 Drake", "-_-", f"{LONG}1", f"{LONG}2"]
SEARCHES = {
    ("Marg", "  MARGIT   fell ", "argi", "margitfell", "fell marg", "\uff2d\uff41rg", "Ma\u200brg"): [
        "Margit Fell"
    ],
    ("fell",): ["Fellow", "Margit Fell", "Rockefeller"],
    ("soren", "muller", "MÜLL", "Mu\u0308ll"): ["Søren Müller"],
    ("strasse", "aße"): ["Straße"],
    ("ipek", "\u0131pek", "o'neil", "oneil"): ["İpek O\u2019Neil"],
    ("太郎", "田", "郎"): ["山田太郎"],
    ("かたな", "ｶﾀ"): ["カタナ"],
    ("ежик", "ЖИ"): ["Ёжик"],
    ("lukasz 99", "99"): ["Łukasz_99"],
    ("🐉",): ["🐉 Drake"],
    ("-_",): ["-_-"],
    (f"{LONG}2",): [f"{LONG}2"],
    ("", " ", "marge", "*", ".*", "[", "\0", "fell zzz", "bot.tactician.1", "x" * 200): [],
}


@pytest.fixture
def search(http, operator):
    async def found(name, **query):
        page = await http.get(
            "/v1/operator/players", params={"name": name, **query}, headers=bearer(operator)
        )
        return [each["name"] for each in page.json()["accounts"]] + ["..."] * page.json()["more"]

    return found


async def test_any_part_of_a_name_finds_it_as_people_type(redis, search):
    for name in NAMES:
        await Directory(redis).create(name)
    for ways, wanted in SEARCHES.items():
        for typed in ways:
            assert await search(typed) == wanted, typed
    assert await search("fell", limit=2) == ["Fellow", "Margit Fell", "..."]


async def test_the_index_follows_an_upgrade_renames_and_an_erasure(redis, search):
    accounts = Directory(redis)
    guest = (await accounts.create()).actor
    await accounts.upgrade(guest, "Margit Fell", "a long password")
    await accounts.rename(guest, "Morgott")
    await accounts.for_external_id("x", "Old Name")
    other = (await accounts.for_external_id("x", "Gottfried")).actor
    assert [await search(each) for each in ("fell", "old", "gott")] == [[], [], ["Gottfried", "Morgott"]]
    for actor in (guest, other):
        await accounts.erase(actor)
    assert not await redis.exists(keys.NAME_ENDINGS)


async def test_the_names_that_an_older_release_stored_are_found(redis, search):
    for actor, name, owners, key in (
        ("player.0.a", "Margit Fell", keys.NAMES, names.folded("Margit Fell")),
        ("player.0.b", "Fellow", keys.EXTERNAL_IDS, "their id"),
    ):
        await redis.hset(keys.account(actor), mapping={"name": name, "role": "player", "created_at": 1})
        await redis.hset(owners, key, actor)
    assert await search("fell") == ["Fellow", "Margit Fell"]


async def test_a_search_that_gives_up_does_not_say_that_there_is_nobody(redis, search, monkeypatch):
    monkeypatch.setattr(name_search, "MAX_NAMES_SEARCHED", 2)
    for name in ("Red 1", "Red 2", "Red 3", "Fox 1", "Fox 2", "Fox 3", "Red the Fox"):
        await Directory(redis).create(name)
    assert await search("fox red", limit=1) == ["..."]


async def test_an_actor_is_named_with_its_standing(redis, http, operator):
    accounts = Directory(redis)
    ada, rude, gone = [(await accounts.create(name)).actor for name in ("Ada", "Rude", "Gone")]
    await accounts.set_suspended(rude, True)
    await accounts.erase(gone)
    at_work = f"operator.{ada.rpartition('.')[2]}"
    actors = [at_work, rude, gone, "operator.eve", "bot.idle.1", "player.0.nobody", "é "]
    assert (
        await http.get("/v1/operator/names", params={"actor": actors}, headers=bearer(operator))
    ).json() == {
        at_work: {"name": "Ada", "status": "active"},
        rude: {"name": "Rude", "status": "suspended"},
        gone: {"name": None, "status": "erased"},
    }


def test_no_route_explains_a_bad_parameter_with_a_regular_expression():
    explanations = {
        (route.path, name): expected(field.type)
        for route in http_app(find_deployment()).routes
        for handler in route.route_handlers
        if handler.handler_name != "options_handler"
        for name, field in fields_of(type_of(handler.signature_model)).items()
    }
    assert len(explanations) > 100
    assert {where: words for where, words in explanations.items() if "of the form" in words} == {}
