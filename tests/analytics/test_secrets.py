import json

import msgspec
import pytest

from runebus.analytics.screening import Screen
from runebus.analytics.writing.match_rows import NotYetKnown
from runebus.host.running import hosting
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from runebus.matches.service import match_service
from runebus_contracts import gacha
from runebus_contracts.record import StoredRecord
from tests.analytics.analyst import DEPLOYMENT, GAMES, RESIGN, Analyst
from tests.army.armies import recruit
from tests.support.jobs import deployment_with, jobs_of
from tests.support.wire import ANN, BOB, envelope

ALBUM = "album.0.ann"


async def test_an_army_and_the_seed_are_hidden_until_the_match_has_finished(analyst, client):
    match = await client.create_match("army", [ANN, BOB], seed="the-secret-seed")
    assert (await client.send(match, recruit("mage healer"), actor=ANN, id="my-mage-plan")).ok
    assert not (await client.send(match, recruit("knight " * 99), actor=BOB)).ok

    seen = await analyst.all_that_is_shown()
    assert "the-secret-seed" not in seen
    assert "my-mage-plan" not in seen
    assert await analyst.stored("SELECT data FROM events WHERE version = 2") == [
        ({"type": "army_recruited", "seat": 0, "units": []},)
    ]
    assert await analyst.stored("SELECT command, error FROM records WHERE version > 1 ORDER BY error") == [
        (None, "game_rule"),
        (None, None),
    ]

    await client.send(match, RESIGN, actor=BOB)
    assert "the-secret-seed" in await analyst.all_that_is_shown()
    assert await analyst.stored("SELECT name FROM traits WHERE trait = 'unit' ORDER BY 1") == [
        ("healer",),
        ("mage",),
    ]


async def duel_with_a_plan(analyst, client):
    """A duel in which one seat has planned orders and the other is still to."""
    live = await LiveMatch.open(
        client, MatchReader(analyst.bus.redis), await client.create_match("tcg", [ANN, BOB], seed="duel-seed")
    )
    while True:
        seat = live.waiting[0]
        record = await live.play(seat, live.bot_move(seat, "duellist", 1))
        await live.catch_up()
        if record.command.get("orders") and "round_started" not in {event["type"] for event in record.events}:
            return live, record.command["orders"]


def never_shown(live, records):
    """The names of the cards in the hands and decks that no public event has named."""
    public = json.dumps(
        [
            msgspec.to_builtins(live.game.redact(event, None))
            for step in records
            for event in step.change.events
            if isinstance(event, live.game.events)
        ]
    )
    sides = live.match.state.sides
    names = {side.cards[card].name for side in sides for card in (*side.hand, *side.deck)}
    return {name for name in names if name not in public}


async def test_a_duels_hands_decks_and_plans_are_hidden_even_through_a_finished_fork(analyst, client):
    live, orders = await duel_with_a_plan(analyst, client)
    hidden = never_shown(live, [step async for step in MatchReader(analyst.bus.redis).replay(live.stream)])
    secrets = {*hidden, *orders, "duel-seed"}
    assert len(hidden) > 5

    fork = await LiveMatch.open(
        client, MatchReader(analyst.bus.redis), await client.fork_match(live.stream, live.step.record.version)
    )
    for _ in range(12):
        await fork.play(fork.waiting[0], fork.bot_move(fork.waiting[0], "duellist", 1))
        await fork.catch_up()
    await client.send(fork.stream, RESIGN, actor=ANN)
    seen = await analyst.all_that_is_shown()
    assert [secret for secret in secrets if secret in seen] == []
    assert await analyst.stored("SELECT mode FROM matches WHERE finished") == [("fork",)]

    await client.send(live.stream, RESIGN, actor=ANN)
    seen = await analyst.all_that_is_shown()
    assert [secret for secret in secrets if secret not in seen] == []
    assert await analyst.everything() == await analyst.rebuilt()


async def test_a_forks_rows_wait_for_an_origin_that_may_have_ended_first(bus, client, redis):
    analyst, jobs = Analyst(bus, client), jobs_of(match_service(GAMES), bus)
    await redis.set("rb:partitions", 2)
    async with hosting(bus, jobs):
        await client.send("match.1.origin", {"type": "create_match", "game": "parity", "seats": [ANN, BOB]})
    # Partition 1 has no worker when the origin's last command arrives.
    await redis.set("rb:partitions", 1)
    await redis.xadd("rb:{match.1}:commands", {"json": envelope("r", RESIGN, stream="match.1.origin")})
    async with hosting(bus, jobs):
        await analyst.play(3, RESIGN, stream=await client.fork_match("match.1.origin", 1))
    with pytest.raises(NotYetKnown):
        await analyst.write()

    await redis.set("rb:partitions", 2)
    async with hosting(bus, jobs):
        await client.send("match.1.origin", RESIGN, actor=ANN, id="r")
    assert await analyst.ask("SELECT data FROM moves") == [({"type": "add", "amount": 3},)]


async def test_an_albums_seed_and_deck_lists_are_hidden(analyst, client):
    opened = await client.send(ALBUM, gacha.TakeStarterPack(), actor=ANN)
    seed = next(event["seed"] for event in opened.events if event["type"] == "seed_committed")
    assert (await client.send(ALBUM, gacha.CopyDeck("starter", "tcg", "a-match"))).ok

    seen = await analyst.all_that_is_shown()
    assert "seed_hash" in seen
    assert "deck_copied" in seen
    assert [secret for secret in (seed, opened.inputs.entropy, '"cards"') if secret in seen] == []


async def test_a_game_that_is_not_installed_shows_only_its_types(analyst):
    await analyst.play(4, 5)
    analyst.deployment = deployment_with({})
    await analyst.write()
    assert {tuple(data) for (data,) in await analyst.stored("SELECT data FROM events")} == {("type",)}
    assert await analyst.stored("SELECT game, reason, moves FROM matches") == [("parity", "goal", 2)]
    assert await analyst.stored("FROM played_events") == []


@pytest.mark.parametrize(
    ("kind", "event", "shown"),
    [
        ("guild", {"type": "joined", "amount": 1}, {"type": "joined"}),
        ("wallet", {"type": "a_later_event", "amount": 1}, {"type": "a_later_event"}),
        ("wallet", {"type": "daily_claimed", "day": 1, "later": 2}, {"type": "daily_claimed", "day": 1}),
        ("match", {"type": "match_created", "seed": "s"}, {"type": "match_created"}),
    ],
)
def test_what_is_not_known_to_be_safe_is_hidden(kind, event, shown):
    events = msgspec.Raw(json.dumps([event]).encode())
    record = StoredRecord(1, "c", f"{kind}.0.a", ANN, 1, 0, "", {"type": ["secret"]}, events)
    safe = Screen(DEPLOYMENT).safe(kind, record)
    assert (safe.events, safe.command) == ([shown], None)
