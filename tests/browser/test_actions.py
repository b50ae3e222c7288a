"""Each action, done with no shell: the player sees its result, the log has it, and `audit` passes."""

import asyncio
import json
import secrets
import shutil
from contextlib import aclosing
from functools import partial
from types import SimpleNamespace

from playwright.async_api import expect

from runebus.client import Refused
from runebus.client.gateway import GatewayClient
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.support.actions import check_audit, do_action, fill_action, open_console
from tests.support.browser import PASSWORD, button
from tests.support.gateway import gateway_on, listening
from tests.support.jobs import jobs_of
from tests.support.processes import ROOT
from tests.support.screens import check_screen
from tests.support.waiting import PATIENCE_SECONDS, eventually

CARD, CARD_ID = "Longsword", 418
OWN_STREAMS = ("wallet", "album", "inventory")


async def until_event(bus, stream, type, **fields):
    async with asyncio.timeout(PATIENCE_SECONDS), aclosing(bus.follow(stream)) as records:
        async for record in records:
            if any(event.items() >= {"type": type, **fields}.items() for event in record.events):
                return


async def refusal_of_login(site, name, password):
    async with GatewayClient(site.url) as client:
        try:
            await client.log_in(name, password)
        except Refused as refused:
            return refused.refusal.message
    return None


async def test_support_does_each_of_the_players_actions(site, bus, open_page, new_player):
    name, new_name = (f"{each} {secrets.token_hex(2)}" for each in ("<b>Margit", "Morgott"))
    login = await new_player(name)
    actor = login.account.actor
    player = await open_page("/#/wallet", login=login)
    for kind, command, answer in (
        ("album", {"type": "open_album"}, "album_opened"),
        ("album", {"type": "pull", "banner": "standard", "seed": "mine"}, "pull_delivered"),
        ("inventory", {"type": "buy_offer", "offer": "plate_tide"}, "bundle_given"),
    ):
        assert (await bus.send(stream_of(actor, kind), command, actor=actor)).ok
        await until_event(bus, stream_of(actor, kind), answer)
    page = await open_console(open_page, site, "support", f"player?who={name}")
    await expect(page.get_by_role("link", name="System")).to_have_count(0)

    async def holdings():
        """As the player gets them: runes, copies of the card, Golden Runes and nameplates."""
        async with GatewayClient(site.url, login=login) as client:
            wallet, album, own = [(await client.get(f"/v1/streams/{each}"))["view"] for each in OWN_STREAMS]
        copies = sum(each["copies"] for each in album["cards"] if each["card"] == CARD_ID)
        items = {each["item"]: each["count"] for each in own["items"]}
        return [wallet["balance"], copies, *(items.get(id, 0) for id in ("golden_rune", "plate_tide"))]

    async def has(expected):
        return await holdings() == expected

    dialog = await fill_action(page, "Grant", {"Amount": 5_000})
    await expect(dialog).to_contain_text("Support may give 1,000 runes in one action; ask an operator.")
    await expect(button(dialog, "Grant")).to_be_disabled()
    await check_screen(page, "action-over-the-limit")
    await page.keyboard.press("Escape")

    operator = await open_console(open_page, site, address="log")
    limit = {"Of what": "runes", "In one action": 3_000, "In one day": 100_000}
    await do_action(operator, "Set support's limit", limit, will="3,000 runes", did="may give 3,000 runes")

    held, reasons = await holdings(), []
    for title, fields, will, did, change in (
        ("Grant", {"Amount": 700}, f"{name} will get 700 runes", f"{name} got 700 runes", (700, 0, 0, 0)),
        (
            "Correct a balance",
            {"Direction": "Take", "Amount": 30},
            "lose 30",
            "lost 30 runes",
            (-30, 0, 0, 0),
        ),
        (
            "Grant a card",
            {"Card": CARD, "Copies": 3},
            f"get 3 copies of {CARD}",
            "got 3 copies",
            (0, 3, 0, 0),
        ),
        ("Take a card", {"Card": CARD}, f"will lose 1 copy of {CARD}", "lost 1 copy", (0, -1, 0, 0)),
        ("Verify a pull", {}, "still secret, and stays so", "is fair: its seeds give", (0, 0, 0, 0)),
        ("Refund an order", {}, "will get 3,000 runes back", "got 3,000 runes back", (3_000, 0, 0, -1)),
        (
            "Grant items",
            {"Item": "Golden Rune", "How many": 2},
            "get Golden Rune",
            "got Golden",
            (0, 0, 2, 0),
        ),
        ("Revoke items", {}, "and keep 1", "lost", (0, 0, -1, 0)),
    ):
        reasons.append(await do_action(page, title, fields, will=will, did=did))
        await eventually(partial(has, held := [sum(each) for each in zip(held, change, strict=True)]))
    for reason in reasons[:2]:
        await expect(player.get_by_role("main")).to_contain_text(reason)
    async with page.expect_download() as download:
        await do_action(page, "Export data", will="one JSON file", did="is exported")
    data = json.loads((await (await download.value).path()).read_text())
    assert (data["account"]["name"], len(data["operators_actions"])) == (name, len(reasons))
    await operator.get_by_label("Who").fill(page.operator)
    await operator.get_by_label("Subject").fill(name)
    await operator.get_by_label("Words").fill("runes")
    await button(operator, "Search").click()
    await expect(operator.get_by_role("row").filter(has_text=name)).to_have_count(3)
    await check_screen(operator, "action-log")
    await operator.close()
    assert not player.errors
    await player.close()

    await do_action(page, "Suspend", {"How long": "A day"}, will="locked out until", did="is suspended until")
    await expect(page.locator(".badge").filter(has_text="suspended until")).to_be_visible()
    assert "suspended until" in await refusal_of_login(site, name, PASSWORD)
    await check_screen(page, "player-with-actions")
    new = "a new password"
    for title, fields, will, did, logs_in, refusal in (
        (
            "Suspend",
            {"How long": "For good"},
            "replaces",
            "for good",
            (name, PASSWORD),
            "account is suspended",
        ),
        ("Reinstate", {}, "log in again", "is reinstated", (name, PASSWORD), None),
        ("Rename", {"New name": new_name}, "will be called", "is renamed", (new_name, PASSWORD), None),
        ("Reset password", {"New password": new}, "logged out", "has a new password", (new_name, new), None),
        ("End logins", {}, "logged out everywhere", "is logged out", (new_name, PASSWORD), "is wrong"),
        ("Erase", {}, "can't be taken back", "is erased", (new_name, new), "is wrong"),
    ):
        if title == "Reset password":
            # Whoever sets a password could log in with it, and see the player's hands.
            await expect(button(page, title)).to_have_count(0)
            operator = await open_console(open_page, site, address=f"player?who={actor}")
        await do_action(operator if title == "Reset password" else page, title, fields, will=will, did=did)
        found = await refusal_of_login(site, *logs_in)
        assert found is None if refusal is None else found.endswith(refusal)
    await expect(page.get_by_text("The details were erased").first).to_be_visible()
    await expect(page.get_by_role("main")).not_to_contain_text("Morgott")
    await check_audit(site, actor)


async def test_a_lost_answer_is_asked_for_again_and_the_deed_is_done_once(site, open_page, new_player):
    actor = (await new_player()).account.actor
    page = await open_console(open_page, site, address=f"player?who={actor}")

    async def garble(route):
        await route.fetch()
        await route.fulfill(body="<html>")

    await page.route("**/actions/grant", garble, times=1)
    dialog = await fill_action(page, "Grant", {"Amount": 5})
    await dialog.get_by_label("Reason").fill("sorry")
    await button(dialog, "Grant").click()
    await expect(dialog).to_contain_text("It may have been done.")
    await expect(dialog.get_by_label("Amount")).to_be_disabled()
    await button(dialog, "Try again").click()
    await expect(page.locator(".console-notices")).to_contain_text("got 5 runes, and has 10,005.")


async def test_an_operator_ends_matches_and_deals_with_dead_letters(site, bus, open_page, new_player):
    logins = [await new_player(f"{each} {secrets.token_hex(2)}") for each in ("Ann", "Bob")]
    ann, bob = (each.account.actor for each in logins)

    async def staked_match():
        start = {"id": secrets.token_hex(4), "game": "tcg", "seats": [ann, bob], "stake": 500}
        async with GatewayClient(site.url) as client:
            await client.log_in(page.operator, PASSWORD)
            started = await client.request("POST", "/v1/operator/matches", start)
        assert started.get("match"), started
        return started["match"]

    page = await open_console(open_page, site)
    await page.goto(f"/console/#/match/{(match := await staked_match())}")
    player = await open_page(f"/#/match/{match}", login=logins[0])
    await do_action(page, "Abort", will="will end at once", did="is aborted")
    await expect(player.get_by_role("main")).to_contain_text("aborted", ignore_case=True)

    await bus.send(match := await staked_match(), {"type": "resign"}, actor=bob)
    await until_event(bus, pairing_of(match), "pairing_settled")
    await page.goto(f"/console/#/match/{match}")
    await player.goto("/#/wallet")
    reason = await do_action(page, "Void", will=logins[1].account.name, did="The match is void.")
    await expect(player.get_by_role("main")).to_contain_text(reason)
    await expect(page.get_by_role("row").filter(has_text=reason)).to_be_visible()
    await check_screen(page, "match-with-actions")

    wallet = stream_of(ann, "wallet")
    async with connect(site.redis) as redis:
        for word in ("retried", "dropped"):
            grant = {"type": "grant_runes", "amount": 3, "reason": f"to be {word}"}
            sent = json.dumps({"id": word, "stream": wallet, "actor": f"operator.{word}", "command": grant})
            letter = {"stream": wallet, "json": sent, "error": "OSError"}
            await redis.xadd(PartitionKeys(partition_of(wallet)).dead_letters, letter)
    await page.get_by_role("link", name="System").click()
    for title, word, will, did in (
        ("Drop", "dropped", "never", "is dropped"),
        ("Retry", "retried", "sent again", "went through"),
    ):
        row = page.get_by_role("row").filter(has_text=f"{word} (command line)")
        await do_action(page, title, will=will, did=did, within=row)
    await expect(player.get_by_role("main")).to_contain_text("to be retried")
    await expect(player.get_by_role("main")).not_to_contain_text("to be dropped")

    await page.goto(f"/console/#/player?who={bob}")
    await do_action(
        page, "Change role", {"Role": "Support"}, will="from player to support", did="role support"
    )
    async with GatewayClient(site.url, login=logins[1]) as client:
        assert (await client.get("/v1/account"))["role"] == "support"
    await check_audit(site, ann, bob, match)


async def test_content_is_edited_uploaded_compared_and_rolled_back(site, open_page, tmp_path):
    async def budget():
        async with GatewayClient(site.url) as client:
            return (await client.get("/v1/games/army/content"))["rules"]["default_budget"]

    page = await open_console(open_page, site, address="content")
    await page.get_by_role("link", name="army").click()
    text = page.get_by_role("textbox", name="Text")
    await text.fill((await text.input_value()).replace("default_budget = 1_000", "default_budget = 1_001"))
    await do_action(page, "Publish the edits", will="+default_budget = 1_001", did="is published")
    await eventually(lambda: is_equal(budget(), 1_001))

    folder = shutil.copytree(find_deployment().content["army"].path, tmp_path / "army")
    rules = (folder / "rules.toml").read_text()
    (folder / "rules.toml").write_text(rules.replace("= 1_000", "= 1_002"), encoding="utf-16", newline="\r\n")
    dialog = await fill_action(page, "Publish a folder", {"Folder": folder})
    await expect(dialog).to_contain_text("This changes rules.toml.")
    await check_screen(page, "action-publish")
    await page.keyboard.press("Escape")
    await do_action(
        page, "Publish a folder", {"Folder": folder}, will="-default_budget = 1_001", did="published"
    )
    await eventually(lambda: is_equal(budget(), 1_002))
    await page.get_by_role("combobox", name="From").select_option("0")
    await expect(page.get_by_role("group", name="Changes")).to_contain_text("-default_budget = 1_000")
    await check_screen(page, "content")

    back = {"Go back to": "The bundled files"}
    await do_action(page, "Roll back", back, will="+default_budget = 1_000", did="is rolled back")
    await eventually(lambda: is_equal(budget(), 1_000))


async def is_equal(reading, value):
    return await reading == value


async def test_the_clans_example_brings_its_own_page_and_action(open_page, monkeypatch, tmp_path):
    """On a store of its own, since the shared one must have no clans."""
    monkeypatch.syspath_prepend(ROOT / "examples/clans/src")
    from clans.service import SERVICE

    with embedded_server(tmp_path) as url:
        async with (
            connect(url) as redis,
            gateway_on(url, redis, [SERVICE]) as gateway,
            listening(gateway) as address,
            hosting(gateway.bus, jobs_of(SERVICE, gateway.bus)),
            GatewayClient(address) as founder,
        ):
            await founder.join_as_guest()
            await founder.send("clan", {"type": "found", "name": "Rude Word"})
            await eventually(lambda: founder.get("/v1/clans"))
            page = await open_console(open_page, SimpleNamespace(url=address, redis=url), "support", "clans")
            await do_action(
                page, "Rename", {"New name": "Kind Word"}, will="“Rude Word” will", did="is renamed"
            )
            assert [each["name"] for each in await founder.get("/v1/clans")] == ["Kind Word"]
            await expect(page.get_by_role("cell", name="Kind Word", exact=True)).to_be_visible()
            await check_screen(page, "console-clans")
            await page.close()
