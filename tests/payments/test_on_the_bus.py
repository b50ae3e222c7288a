"""Payments through the gateway, the commands and the archive, on a real store."""

import asyncio
import json
from collections import Counter

import pytest

from runebus.bus.partitions import ensure_partitions
from runebus.bus.streams.reading import stream_version
from runebus.client import BusClient
from runebus.errors import RunebusError
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.payments import payment_stream
from runebus_domain.kernel import ContentFolder
from runebus_domain.payments import PAYMENT, Products
from tests.archive.archives import IDLE_AT_ONCE, sweep_all
from tests.payments.books import runes_bought, settled
from tests.support.actions import act
from tests.support.gateway import bearer, code, new_login
from tests.support.processes import runebus

PAYMENTS = "/v1/operator/payments"


def report(player, transaction="t-1", **more):
    return {
        "provider": "store",
        "transaction": transaction,
        "player": player,
        "product": "runes_small",
    } | more


async def test_a_hundred_reports_at_once_deliver_once(gateway, http, key):
    players = [(await new_login(gateway)).account.actor for _ in range(2)]
    answers = await asyncio.gather(
        *(http.post(PAYMENTS, json=report(players[number % 2]), headers=key) for number in range(100))
    )
    found = Counter((code(answer), answer.json().get("repeat")) for answer in answers)
    assert found == {("ok", False): 1, ("ok", True): 49, ("other_purchase", None): 50}
    assert (await settled(gateway))["payments_delivered"] == 1
    assert sorted([await runes_bought(gateway, player) for player in players]) == [[], [10_000]]


async def test_support_refunds_a_players_payment_but_not_their_own(gateway, http, key, ann):
    support = await new_login(gateway, "support")
    for transaction, buyer, answer in (("t-1", support, "forbidden"), ("t-2", ann, "ok")):
        assert (
            code(await http.post(PAYMENTS, json=report(buyer.account.actor, transaction), headers=key))
            == "ok"
        )
        await settled(gateway)
        assert (
            code(await act(http, support, "refund_payment", payment_stream("store", transaction))) == answer
        )


async def test_it_stays_delivered_once_after_partitions_are_added_and_it_is_archived(
    gateway, http, key, ann, bus, redis
):
    stream, player = payment_stream("store", "t-1"), ann.account.actor
    await http.post(PAYMENTS, json=report(player), headers=key)
    await settled(gateway)
    await ensure_partitions(redis, 3)
    while not (newcomer := (await new_login(gateway)).account.actor).startswith("player.2."):
        pass

    async def archive():
        partition = Partition("payment", 0)
        while await redis.exists(PartitionKeys(partition).stream(stream)):
            await sweep_all(bus, IDLE_AT_ONCE, partition, PAYMENT)
            await asyncio.sleep(0.02)
        assert await stream_version(redis, stream) == 1

    await archive()
    assert code(await http.post(PAYMENTS, json=report(newcomer), headers=key)) == "other_purchase"
    await archive()
    assert (await http.post(PAYMENTS, json=report(player), headers=key)).json()["repeat"]
    await archive()
    refund = await http.post(
        f"{PAYMENTS}/refunds", json={"provider": "store", "transaction": "t-1"}, headers=key
    )
    assert refund.json()["payment"]["status"] == "refunded"
    await settled(gateway)
    assert (await runes_bought(gateway, player), await runes_bought(gateway, newcomer)) == (
        [10_000, -10_000],
        [],
    )


async def test_a_player_pages_through_their_own_payments_and_can_report_none(gateway, http, key, ann, redis):
    player, other = ann.account.actor, await new_login(gateway)
    assert (await http.get("/v1/payments", headers=bearer(ann))).json() == {"payments": [], "next": None}
    assert not await gateway.store.version(player.replace("player", "payer"))
    assert code(await http.post(PAYMENTS, json=report(player), headers=bearer(ann))) == "forbidden"
    assert code(await http.post(PAYMENTS, json=report("player.0.slip"), headers=key)) == "not_found"
    for number in range(3):
        await http.post(
            PAYMENTS, json=report(player, f"t/{number}", amount=499.0, currency="usd"), headers=key
        )
    lost = {"provider": "store", "transaction": "t/0", "dispute": "d", "status": "lost"}
    await http.post(f"{PAYMENTS}/disputes", json=lost, headers=key)
    await settled(gateway)
    first = (await http.get("/v1/payments?limit=2", headers=bearer(ann))).json()
    rest = (
        await http.get(f"/v1/operator/players/{player}/payments?before={first['next']}", headers=key)
    ).json()
    listed = [each["payment"] for each in first["payments"] + rest["payments"]]
    assert [(each["transaction"], each["status"], each["amount_refunded"]) for each in listed] == [
        ("t/2", "delivered", 0),
        ("t/1", "delivered", 0),
        ("t/0", "charged_back", 499),
    ]
    assert rest["next"] is None
    assert (
        await http.get(PAYMENTS, params={"provider": "Store", "transaction": "t/0"}, headers=key)
    ).json() == listed[2]
    assert (await http.get("/v1/payments", headers=bearer(other))).json()["payments"] == []


async def test_the_commands_and_the_analysts_tables_tell_a_payment_and_its_shortfall(gateway, ann, bus):
    player = ann.account.actor

    async def cli(*words, **options):
        flags = ("--redis", bus.url, "--data", bus.data, "--archive", bus.archive)
        return await asyncio.to_thread(runebus, *words, *flags, **options)

    paid = ("--amount", 499, "--currency", "usd", "--by", "ada")
    told = await cli("payment", "report", " Store", "secret-id ", player, "runes_large", *paid)
    assert "4.99 USD" in told.stdout
    assert "Delivered: 55,000 runes" in told.stdout
    wallet = player.replace("player", "wallet")
    balance = (await gateway.store.load(find_deployment().aggregates["wallet"].decider, wallet)).state.balance
    spend = {"type": "correct_runes", "direction": "debit", "amount": balance - 5_000, "reason": "spent"}
    async with BusClient(bus.url) as client:
        assert (await client.send(wallet, spend, actor="operator.ada")).ok
    why = ("--why", "asked for", "--by", "ada")
    slip, done = await asyncio.gather(
        cli("payment", "refund", "store", "secret-di", *why, status=1),
        cli("payment", "refund", "store", "secret-id", *why),
    )
    assert "add --early" in slip.stderr
    assert "Already gone, and so not taken back: 50,000 runes" in done.stdout
    tables = "payments", "revenue", "payment_shortfalls", "records", "events"
    query = " UNION ALL ".join(
        f"SELECT '{name}' AS name, to_json(t)::TEXT AS row FROM {name} t" for name in tables
    )
    listed, shown, rows = await asyncio.gather(
        cli("payment", "list", player, "--json"),
        cli("payment", "show", "store", "secret-id", "--json"),
        cli("sql", query, "--json"),
    )
    assert [each["payment"] for each in json.loads(listed.stdout)["payments"]] == [json.loads(shown.stdout)]
    assert "secret-id" not in rows.stdout
    last = {each["name"]: json.loads(each["row"]) for each in json.loads(rows.stdout)}
    assert (last["payments"]["status"], last["payments"]["has_shortfall"]) == ("refunded", True)
    assert [last["revenue"][name] for name in ("currency", "gross", "refunded", "net")] == [
        "USD",
        499,
        499,
        0,
    ]
    assert [last["payment_shortfalls"][name] for name in ("player", "id", "amount")] == [
        player,
        "runes",
        50_000,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "products.toml: it has no products"),
        ('[a]\nname = "A"\nbundle = {}', "products.toml: a.bundle: it is empty"),
        (
            '[a]\nname = "A"\nbundle.currencies.gold = 1',
            "products.toml: a.bundle.currencies.gold: no currency",
        ),
        ('[a]\nname = "A"\nbundle.items.hat = 1', "products.toml: a.bundle.items.hat: no item"),
        ('[a]\nname = "A"\nbundle.packs.none = 1', "products.toml: a.bundle.packs.none: no banner"),
        (
            '[a]\nname = "A"\nbundle.currencies.runes = 0',
            "products.toml: a.bundle.currencies.runes: expected",
        ),
        ('[a]\nname = "A"\nprice = 5\nbundle.currencies.runes = 1', "products.toml: a.*price"),
        ("[a]\nbundle.currencies.runes = 1", "products.toml: a.*name"),
        ('["com.game.A"]\nname = "A"\nbundle.currencies.runes = 1', "products.toml: .*com.game.A"),
    ],
)
def test_a_mistake_in_the_products_is_refused_with_its_file_and_key(tmp_path, others, text, cause):
    (tmp_path / "products.toml").write_text(text)
    check = find_deployment().services["payments"].check_content
    with pytest.raises(RunebusError, match=cause):
        check(others | {"payments": load_content(ContentFolder(Products, tmp_path))})


@pytest.fixture(scope="module")
def others():
    services = find_deployment().services
    folders = [each for name in ("ledger", "inventory", "gacha") for each in services[name].content.items()]
    return {name: load_content(folder) for name, folder in folders}
