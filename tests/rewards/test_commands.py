"""Gifts, the other commands and the analysts' tables, on a real store."""

import json
from dataclasses import replace
from functools import partial

import pytest

from runebus.errors import RunebusError
from runebus.extension.cli import StoreFlags, run
from runebus.features.rewards import gifts
from runebus.features.rewards.commands.gift import gift
from runebus.features.rewards.commands.rewards import claim, show
from runebus.gateway.accounts.directory import Directory
from runebus_contracts import rewards as m
from runebus_contracts.bundles import Bundle
from runebus_contracts.players import stream_of
from tests.support.processes import runebus

NAMES = ("Zoë", "Lee, Jo", "Name", "Gone")


@pytest.fixture
def store(url):
    return StoreFlags(redis=url)


@pytest.fixture
def players(store):
    """By name. The last is erased, and there is a guest too, who has only looked."""

    async def work(context):
        directory = Directory(context.store.redis)
        actors = {name: (await directory.create(name)).actor for name in NAMES}
        await directory.create()
        await directory.erase(actors["Gone"])
        return actors

    return run(store, work)


@pytest.fixture
def give(store, capsys):
    def giving(*players, **flags):
        gift(
            "launch",
            *players,
            **{"currency": ("runes=1,500",), **flags},
            why="Thanks",
            json=True,
            store=store,
        )
        return json.loads(next(line for line in capsys.readouterr().out.splitlines() if line.startswith("{")))

    return giving


def gifts_in_wallets(store, players):
    async def work(context):
        return [
            [
                event["amount"]
                async for record in context.store.records(stream_of(actor, "wallet"))
                for event in record.events
                if event.get("purpose") == "gift"
            ]
            for actor in players.values()
        ]

    return run(store, work)


def test_a_gift_that_was_cut_short_goes_on_and_reaches_everyone_once(store, players, give, monkeypatch):
    monkeypatch.setattr(gifts, "BATCH", 2)

    async def stop(records, total):
        raise RunebusError("cut short")

    fields = gifts.GiftFields("launch", Bundle({"runes": 1_500}), everyone=True)
    action = replace(gifts.GIVE_GIFT, perform=partial(gifts.give, after_batch=stop))
    with pytest.raises(RunebusError, match="cut short"):
        run(store, lambda context: context.act(action, "", fields, by="eve", why="Another reason"))

    assert give(everyone=True).items() >= {"given": 1, "had_it": 2}.items()
    assert give("zoë", players["Zoë"]).items() >= {"given": 0, "had_it": 1}.items()
    with pytest.raises(RunebusError, match="the gift launch is of 1,500 runes"):
        give(everyone=True, currency=("runes=9",))
    assert gifts_in_wallets(store, players) == [[1_500], [1_500], [1_500], []]


def test_a_list_with_a_doubtful_line_gives_nothing(store, players, give, tmp_path):
    file = tmp_path / "winners.txt"
    file.write_text(f"Zoë\nZoe Typo\nLee, Jo\n{players['Gone']}\nZOË\n")
    with pytest.raises(
        RunebusError, match=r"line 2: no account is called 'Zoe Typo'\n  line 4: .* is erased"
    ):
        give(file=file)
    tried = give(file=file, skip_unknown=True, dry_run=True)
    assert (tried["players"], tried["skipped_lines"]) == ([players["Zoë"], players["Lee, Jo"]], [2, 4])
    file.write_text("Zoë\nName\nLee, Jo\n")
    with pytest.raises(RunebusError, match="'Name' on line 2 may be one too"):
        give(file=file)
    assert len(give(file=file, column="1", dry_run=True)["players"]) == 3
    assert gifts_in_wallets(store, players) == [[]] * 4


def test_a_claim_and_a_quest_show_in_the_commands_and_the_analysts_tables(url, store, players, capsys):
    async def win_twice_and_void_one(context):
        stream, now = stream_of(players["Zoë"], m.KIND), await context.store.now()
        for command in (
            m.CountMatch("match.0.a", now, {"play": 1, "win": 1}, {}),
            m.CountMatch("match.0.b", now, {"play": 1}, {"win": 5}),
            m.DiscountMatch("match.0.a", "operator.ada", "cheating"),
        ):
            await context.send(stream, command, actor=m.ACTOR)

    run(store, win_twice_and_void_one, services=["rewards"])
    claim("Zoë", store=store)
    show("Zoë", store=store)
    screen = " ".join(capsys.readouterr().out.split())
    for words in ("Day 1 of the streak: 500 runes", "Three Matches 1/3", "Conqueror earned 2,500 runes"):
        assert words in screen
    query = """SELECT (SELECT list([period, quest, progress::TEXT, earned::TEXT] ORDER BY period, quest)
                       FROM quests) AS q,
                      sum(runes) FILTER (NOT revoked)::INT AS kept, sum(runes)::INT AS given FROM rewards"""
    (row,) = json.loads(runebus("sql", query, "--json", "--redis", url).stdout)
    assert row == {
        "q": [
            ["daily", "play", "1", "false"],
            ["daily", "win", "0", "false"],
            ["weekly", "win", "5", "true"],
        ],
        "kept": 3_000,
        "given": 3_750,
    }
