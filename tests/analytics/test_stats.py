from datetime import date

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus.host.content.loading import load_content
from runebus_contracts import gacha, ledger
from runebus_domain.gacha import CONTENT
from runebus_domain.gacha.shop.rates import Tier
from tests.analytics.analyst import REDO, RESIGN, UNDO
from tests.ledger.wallets import TERMS
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, envelope

DAY_MS = 86_400_000
ALBUM, WALLET = "album.0.ann", "wallet.0.ann"


def rates(rows):
    return {row.name: (row.wins.count, row.wins.of, row.contested.of, row.draws) for row in rows}


async def test_undone_moves_are_not_played_and_redone_ones_are_played_once(analyst):
    await analyst.play(1, 2, UNDO, UNDO, REDO, 3, UNDO, REDO, 4, UNDO, 9)

    assert await analyst.ask("SELECT version, data.amount FROM moves ORDER BY 1") == [(2, 1), (7, 3), (12, 9)]
    assert await analyst.stored("SELECT data.amount FROM undone_moves ORDER BY version") == [(2,), (4,)]
    assert await analyst.stored(
        "SELECT data.total FROM played_events WHERE type = 'added' ORDER BY version"
    ) == [(1,), (4,), (13,)]
    [game] = (await analyst.stats()).games
    assert (game.moves.most, game.undos, game.redos, game.undone_moves.count, game.undone_moves.of) == (
        3,
        4,
        2,
        2,
        5,
    )


async def test_a_forks_inherited_events_are_not_played(analyst, client):
    origin = await analyst.play(1, 2, 9)
    fork = await analyst.play(8, stream=await client.fork_match(origin, 3))

    assert await analyst.ask(
        f"SELECT type FROM played_events WHERE match = '{fork}' ORDER BY version, number"
    ) == [
        ("match_created",),
        ("added",),
        ("match_finished",),
    ]
    assert await analyst.stored(
        "SELECT mode, origin, origin_version, moves FROM matches WHERE origin NOTNULL"
    ) == [("fork", origin, 3, 1)]


async def test_win_rates_leave_out_bots_forks_and_running_matches_unless_asked(analyst, client):
    won = [await analyst.play(1, 9) for _ in range(3)]
    await analyst.play(RESIGN)
    await analyst.play(9, game="tally")
    await analyst.play(9, seats=(ANN, "bot.random.1"))
    await analyst.play(8, stream=await client.fork_match(won[0], 2))
    await analyst.play(1)
    assert (await client.send(await analyst.play(1), {"type": "abort_match", "reason": "stuck"})).ok

    stats = await analyst.stats()
    parity, tally = stats.games
    assert msgspec.to_builtins(stats.left_out) == {
        "running": 1,
        "aborted": 1,
        "no_contest": 0,
        "voided": 0,
        "forks": 1,
        "bots": 1,
    }
    assert (parity.matches, parity.reasons, parity.moves.median) == (4, {"goal": 3, "resignation": 1}, 2)
    assert rates(parity.traits["side"].rows) == {
        "even": (3, 4, 4, 0),
        "adder": (4, 8, 0, 0),
        "odd": (1, 4, 4, 0),
    }
    assert (parity.seats[0].wins.low, parity.seats[0].wins.high) == pytest.approx((0.3006, 0.9544), abs=1e-4)
    assert (tally.draws.rate, rates(tally.seats)["1"]) == (1, (0, 1, 1, 1))

    [with_all] = (await analyst.stats(game="parity", bots=True, forks=True, top=1)).games
    assert rates(with_all.seats)["1"] == (3, 6, 6, 0)
    assert (with_all.traits["side"].names, [*rates(with_all.traits["side"].rows)]) == (3, ["adder"])
    assert await analyst.stored("SELECT bot_seats FROM matches WHERE bot_seats != []") == [([1],)]
    assert (await analyst.stats(since=stats.as_of + 1)).games == []
    assert [game.matches for game in (await analyst.stats(mode="fork", forks=True)).games] == [1]


async def test_a_games_bugs_and_huge_numbers_stop_no_table(analyst):
    await analyst.play(game="broken", goal=1)
    await analyst.play(9, game="broken")

    assert await analyst.ask("SELECT payout FROM seats ORDER BY seat") == [(0,), (0,)]
    assert await analyst.stored("FROM traits") == []
    assert {tuple(data) for (data,) in await analyst.stored("SELECT data FROM events")} == {("type",)}


async def on_day(redis, day, stream, command, actor):
    """Commands are stamped by their entry ids, and so can be given any time."""
    commands = f"rb:{{{stream.rpartition('.')[0]}}}:commands"
    entry = await redis.xadd(
        commands, {"json": envelope(f"d{day}", command, actor, stream)}, f"{day * DAY_MS + 5}-*"
    )
    await eventually(lambda: redis.xrange(commands.replace("commands", "log"), entry, entry))


async def test_retention_counts_only_the_players_whose_day_is_over(analyst, redis):
    for day, names in {10: "abc", 11: "ad", 17: "b", 18: "de"}.items():
        for name in names:
            await on_day(redis, day, f"wallet.0.{name}", {"type": "open_wallet"}, f"player.0.{name}")
    await on_day(redis, 18, "wallet.0.z", {"type": "open_wallet"}, "operator.admin")
    await on_day(redis, 18, "wallet.0.z", {"type": "open_wallet"}, "player.0.refused")

    players = (await analyst.stats(today=date(1970, 1, 19))).players
    assert [(day.day.day, day.active, day.new) for day in players.days] == [
        (11, 3, 3),
        (12, 2, 1),
        (18, 1, 0),
        (19, 2, 1),
    ]
    assert [(each.day, each.returned.count, each.returned.of) for each in players.retention] == [
        (1, 1, 4),
        (7, 1, 3),
        (30, 0, 0),
    ]
    later = (await analyst.stats(since=17 * DAY_MS)).players
    assert (later.active, [day.new for day in later.days]) == (3, [0, 1])


async def test_sources_sinks_and_supply_by_day_leave_escrow_in_the_supply(analyst, redis):
    escrow = ledger.escrow_of("match.0.m")
    for day, command in enumerate(
        [
            ledger.Debit(300, "shop", "pull", "c"),
            ledger.Debit(50, escrow, "stake", "c"),
            ledger.Credit(20, "shop", "sale", "c"),
        ],
        1,
    ):
        await on_day(redis, day, WALLET, msgspec.to_builtins(command), "service.test")

    runes = (await analyst.stats()).runes
    assert [(day.sources, day.sinks, day.supply, day.in_escrow) for day in runes.days] == [
        (10_000, 300, 9_700, 0),
        (0, 0, 9_700, 50),
        (20, 0, 9_720, 50),
    ]
    assert [(flow.purpose, flow.sources - flow.sinks) for flow in runes.flows] == [
        ("start", 10_000),
        ("sale", 20),
        ("pull", -300),
    ]
    later = (await analyst.stats(since=3 * DAY_MS)).runes
    assert (later.supply, len(later.days), len(later.flows)) == (9_720, 1, 1)


async def test_each_currency_has_its_own_sources_and_sinks_and_the_first_tables_stay_in_runes(analyst, redis):
    content = msgspec.structs.replace(TERMS, currencies={"gems": ledger.CurrencyTerms("Gems", 50)})
    await redis.hset(
        "rb:{content}:current", "ledger", await ContentStore(redis).put(msgspec.json.encode(content))
    )
    escrow = ledger.escrow_of("match.0.m")
    for day, command in enumerate(
        [
            ledger.Pay({"gems": 7, "runes": 300}, "shop", "offer", "c"),
            ledger.Debit(20, escrow, "entry_fee", "c", "gems"),
            ledger.PayOut(18, escrow, "c", "gems", rake=2),
        ],
        1,
    ):
        await on_day(redis, day, WALLET, msgspec.to_builtins(command), "service.test")

    stats = await analyst.stats()
    ((currency, gems),) = stats.currencies.by_id.items()
    days = [(day.sources, day.sinks, day.supply, day.in_escrow) for day in gems.days]
    assert (currency, days) == ("gems", [(50, 7, 43, 0), (0, 0, 43, 20), (0, 2, 41, 0)])
    assert [(flow.purpose, flow.sinks) for flow in gems.flows] == [("start", 0), ("rake", 2), ("offer", 7)]
    assert (stats.runes.supply, len(stats.runes.days)) == (TERMS.terms.starting_runes - 300, 1)


async def test_pulls_are_set_against_the_odds_in_force_when_they_were_bought(analyst, client, redis):
    async def pull():
        order = await client.send(ALBUM, gacha.Pull("standard", "s"), actor=ANN)
        await eventually(lambda: client.read(ALBUM, after=order.version))

    await client.send(ALBUM, gacha.OpenAlbum(), actor=ANN)
    await pull()
    # A legendary never comes by chance, and always as the fourth card without one.
    shop = load_content(CONTENT, None)
    tiers = (Tier("legendary", 0.0, hard_pity=4), Tier("common"))
    banners = {**shop.banners, "standard": msgspec.structs.replace(shop.banners["standard"], tiers=tiers)}
    blob = msgspec.json.encode(msgspec.structs.replace(shop, banners=banners))
    await redis.hset("rb:{content}:current", "shop", await ContentStore(redis).put(blob))
    await client.send("album.0.bob", gacha.OpenAlbum(), actor=BOB)
    order = await client.send("album.0.bob", gacha.Pull("standard", "s"), actor=BOB)
    assert order.ok, order.error
    await eventually(lambda: client.read("album.0.bob", after=order.version))

    old, new = [pull for pull in (await analyst.stats()).pulls if pull.rarity == "legendary"]
    assert (old.base_rate, old.long_run_rate, old.expected_rate) == pytest.approx(
        (0.007, 0.01608229, 0.007), abs=1e-8
    )
    assert (new.observed.rate, new.base_rate, new.long_run_rate, new.expected_rate) == (0.2, 0, 0.25, 0.2)
    assert await analyst.stored("SELECT count(*) FROM pulls") == [(10,)]
    # Each set of odds has its own rarities, in their order, and its own count of cards.
    assert [(pull.odds_set, pull.rarity, pull.observed.of) for pull in (await analyst.stats()).pulls] == [
        *((1, rarity, 5) for rarity in ("legendary", "epic", "rare", "uncommon", "common")),
        *((2, rarity, 5) for rarity in ("legendary", "common")),
    ]
