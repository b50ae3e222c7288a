"""The economy's commands as users run them, with the bundled cards."""

import asyncio
import json
from contextlib import ExitStack

import pytest
from structlog.testing import capture_logs

from runebus.bus.worker.reading import AggregateReader
from runebus.cli.main import build_app
from runebus.errors import RunebusError
from runebus.extension.cli import StoreFlags
from runebus.features.gacha.commands.shopper import as_shopper
from runebus.host.content.loading import load_content
from runebus.host.games import installed_games
from runebus_contracts import gacha as m
from runebus_contracts import ledger as wallet_messages
from runebus_contracts.messages import type_name
from runebus_domain import ledger
from runebus_domain.gacha import CONTENT, Stockroom, album_decider
from tests.gacha import arcade
from tests.gacha.trinkets import ALBUM, WALLET
from tests.ledger.wallets import ANN, OPERATOR
from tests.support.processes import ROOT, RUNEBUS, runebus, until_ready
from tests.support.waiting import eventually

STOCKROOM = Stockroom(installed_games())
GENSHIN = """
[[tiers]]
name = "five_star"
rate = 0.006
soft_pity_from = 74
soft_pity_step = 0.06
hard_pity = 90
[[tiers]]
name = "rest"
"""


@pytest.fixture
def run(url, capfd, monkeypatch):
    """A command line through the real parser, in this process, which spares an interpreter for each."""
    monkeypatch.setenv("RUNEBUS_REDIS", url)
    monkeypatch.setenv("RUNEBUS_BY", "eve")

    def command(*words, status=None):
        capfd.readouterr()
        with capture_logs():
            assert build_app(words[0])(list(map(str, words))) == status
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in words else printed

    return command


def test_the_bundled_shop_fits_the_bundled_cards_and_sells_every_one_that_can_be_found():
    stock = STOCKROOM.unpublished({name: load_content(folder) for name, folder in STOCKROOM.folders.items()})
    stock.check()
    sold = {card for name in stock.shop.banners for pool in stock.table(name).pools for card in pool}
    assert sold == {card.id for card in stock.cards.values() if card.find}


def test_odds_reads_a_file_of_tiers_and_a_banner_of_the_shop(tmp_path, run):
    (tmp_path / "genshin.toml").write_text(GENSHIN)
    five_star, _ = json.loads(runebus("odds", tmp_path / "genshin.toml", "--json").stdout)["tiers"]
    assert (five_star["name"], round(five_star["mean_pulls"], 6)) == ("five_star", 62.297332)
    assert five_star["long_run_rate"] == pytest.approx(1 / 62.297332)
    standard = CONTENT.path / "banners/standard.toml"
    assert all(figure in run("odds", standard) for figure in ("1.608229%", "9.240301%", "Longsword"))
    assert sum(card["long_run_rate"] for card in run("odds", standard, "--json")["cards"]) == pytest.approx(1)


def test_a_player_pulls_and_proves_it_offline(run, tmp_path):
    assert "5,000 runes for 5 cards" in run("shop", "show", ANN, "--cards")
    pulled = run("shop", "pull", ANN, "--seed", "mine", "--json")
    assert (len(pulled["cards"]), pulled["balance"]) == (5, 5_000)
    with pytest.raises(
        RunebusError, match="insufficient_runes: it costs 10,000 runes, and 5,000 are available"
    ):
        run("shop", "pull", ANN, "--packs", 2)

    (receipt,) = run("album", "receipts", ANN, "--json")
    file = tmp_path / "receipt.json"
    file.write_text(json.dumps(receipt))
    assert "has not been revealed" in run("verify-pull", file, status=1)
    seed = run("album", "rotate-seed", ANN, "--json")["seed"]
    assert (
        ": fair: " in runebus("verify-pull", file, "--seed", seed, "--seed-hash", pulled["seed_hash"]).stdout
    )
    assert "under the hash" in run("verify-pull", file, "--seed", seed, "--seed-hash", "0" * 64, status=1)
    assert "revealed" in run("album", "receipts", ANN)

    receipt["cards"][2]["card"] = 1
    file.write_text(json.dumps(receipt))
    assert "card 3 should be" in run("verify-pull", file, "--seed", seed, status=1)
    receipt["table"]["pools"][0] = []
    file.write_text(json.dumps(receipt))
    with pytest.raises(RunebusError, match="not a receipt"):
        run("verify-pull", file)


def test_a_player_builds_up_an_album(run):
    assert "Longsword" in run("shop", "starter", ANN)
    run("album", "grant", ANN, "longsword", 3, "--why", "a prize")
    assert run("album", "star-up", ANN, "longsword", "--json")["stars"] == 1
    assert run("shop", "buy", ANN, "smithing_stone", "--json")["balance"] == 9_800
    assert "level 1" in run("album", "upgrade", ANN, "longsword")
    assert run("album", "upgrade", ANN, "vagabond", "--json")["level"] == 1
    assert run("shop", "sell", ANN, "longsword", "--json")["balance"] == 9_400

    run("album", "grant", ANN, 204, "--why", "a prize")
    boss = "Margit the Fell Omen:light=cane_strike:heavy=holy_hammer"
    saved = run("deck", "save", ANN, "boss", "--like", "starter", "3xLongsword", boss, "--json")
    assert saved[-2] == {"card": 418, "copies": 3, "stars": 1, "level": 1}
    assert "heavy=holy_hammer" in run("deck", "show", ANN, "boss")
    run("album", "revoke", ANN, 204, "--why", "a mistake")
    assert [bool(deck["error"]) for deck in run("deck", "list", ANN, "--json")] == [False, True]
    run("deck", "delete", ANN, "boss")
    assert "Decks: starter\n" in run("album", "show", ANN)
    assert run("audit", "--grace-seconds", 0, "--json", status=0)["figures"]["runes_in_shop"] == 600


def test_an_operator_grants_once_and_the_statement_pages_back(run):
    run("shop", "starter", ANN)
    assert "Balance 10,000" in run("ledger", "statement", ANN)
    assert "the balance is 10,500" in run("ledger", "grant", ANN, 500, "--why", "an outage", "--id", "g1")
    assert "Nothing changed" in run("ledger", "grant", ANN, 500, "--why", "an outage", "--id", "g1")
    assert "500 runes couldn't" in run(
        "ledger", "correct", ANN, "debit", 11_000, "--why", "fraud", "--partial"
    )
    assert "the balance is 1,000" in run("ledger", "claim", ANN)
    assert "operator.eve: an outage" in runebus("ledger", "statement", ANN).stdout
    page = run("ledger", "statement", ANN, "--limit", 1, "--before", 3, "--json")
    assert [(entry["type"], entry["amount"]) for entry in page["entries"]] == [("runes_debited", 10_500)]


@pytest.mark.parametrize("amount", ["0", "-5", "1.5", "1e3", "1,000", "9" * 13, "9" * 30])
def test_a_bad_amount_is_refused_and_never_rounded(run, amount):
    run("shop", "starter", ANN)
    with pytest.raises(RunebusError, match="bad_amount"):
        run("ledger", "grant", ANN, amount, "--why", "a test")


def test_every_message_and_code_is_documented():
    pages = "".join(page.read_text() for page in (ROOT / "docs/features").glob("*.md"))
    messages = (*m.COMMANDS, *m.EVENTS, *wallet_messages.COMMANDS, *wallet_messages.EVENTS)
    names = (*map(type_name, messages), *m.GachaCode, *wallet_messages.LedgerCode)
    assert [name for name in names if f"`{name}`" not in pages] == []


@pytest.mark.long
async def test_kill_9_of_either_service_among_orders_leaves_the_goods_or_the_runes(url, redis, client):
    def serve(name):
        command = (*RUNEBUS, "serve", name, "--redis", url, "--batch-size", 2, "--lease-seconds", 0.6)
        return stack.enter_context(until_ready(*command, "--log-level", "error"))

    async def album():
        return (await AggregateReader(redis).load(album_decider(STOCKROOM), ALBUM)).state

    async def all_paid():
        return not (await album()).orders

    with ExitStack() as stack:
        services = {name: serve(name) for name in ("gacha", "ledger")}
        await client.send(WALLET, wallet_messages.GrantRunes(290_000, "a test"))
        await client.send(ALBUM, m.OpenAlbum())
        for name, victim in services.items():
            paid = await redis.xlen("rb:{wallet.0}:log")
            pulls = asyncio.gather(
                *(client.send(ALBUM, m.Pull("standard", "s"), timeout=60) for _ in range(40))
            )
            while await redis.xlen("rb:{wallet.0}:log") == paid:
                await asyncio.sleep(0)
            victim.kill()
            serve(name)
            await pulls
            await eventually(all_paid)

    assert (await AggregateReader(redis).load(ledger.WALLET, WALLET)).state.balance == 0
    assert sum(owned.copies for owned in (await album()).cards.values()) == 300
    assert json.loads(runebus("audit", "--redis", url, "--grace-seconds", 0, "--json").stdout)["ok"]


def test_items_are_bought_with_gems_and_given_packs_are_opened_proven_and_counted(run, url, tmp_path):
    def publish(name, files):
        run("content", "export", name, folder := tmp_path / name, "--bundled")
        run("content", "publish", name, arcade.write(folder, files))

    hats = (arcade.BANNERS / "hats.toml").read_text()
    publish("ledger", {"currencies.toml": arcade.CURRENCIES})
    publish("inventory", {"items.toml": arcade.ITEMS + arcade.bundled_items()})
    settings = 'always = ["hats"]\n' + (CONTENT.path / "shop.toml").read_text()
    publish("shop", {"shop.toml": settings, "banners/hats.toml": hats})
    odds = run("odds", tmp_path / "shop/banners/hats.toml", "--json")["items"]
    assert [(each["item"], each["base_rate"]) for each in odds] == [("top_hat", 0.1), ("potion", 0.9)]

    bought = run("shop", "pull", ANN, "hats")
    assert "Top Hat" in bought
    assert "The balance is 60 Gems" in bought
    with pytest.raises(RunebusError, match="it costs 80 Gems, and 60 are available"):
        run("shop", "pull", ANN, "hats", "--packs", 2)
    with pytest.raises(RunebusError, match="has no unopened packs"):
        run("shop", "open", ANN)
    gift = m.GrantPacks("hats", 3, "gift")
    as_shopper(
        StoreFlags(redis=url),
        ANN,
        lambda shopper: shopper.context.send_to_player(ANN, m.KIND, gift, by=OPERATOR),
    )
    assert "Unopened packs of Hat Box: 3" in run("shop", "show", ANN, "--cards")
    opened = run("shop", "open", ANN, "--packs", 2, "--seed", "mine", "--json")
    assert (len(opened["items"]), opened["unopened"]) == (6, 1)
    assert "Unopened packs: 1 hats" in run("album", "show", ANN)

    run("album", "rotate-seed", ANN)
    (tmp_path / "receipts.json").write_text(json.dumps(run("album", "receipts", ANN, "--json")))
    assert run("verify-pull", tmp_path / "receipts.json", status=0).count("top_hat (epic)") >= 3
    assert run("audit", "--grace-seconds", 0, "--json", status=0)["figures"]["items_drawn"] >= 9
    sums = "SELECT (SELECT count(*) FROM pulled_items) AS items, sum(change)::INT AS unopened FROM packs"
    assert run("sql", sums, "--json") == [{"items": 9, "unopened": 1}]
