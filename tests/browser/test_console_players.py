"""Support finds a player and their matches in a busy store, and sees what operators have done."""

import json
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from runebus_contracts.players import stream_of
from tests.support import busy_store
from tests.support.actions import open_console
from tests.support.browser import button
from tests.support.busy_store import SUSPENSION_REASON, VOID_REASON
from tests.support.processes import runebus
from tests.support.screens import check_screen
from tests.support.waiting import eventually

SCROLLS = "table => table.scrollWidth > table.clientWidth"


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def busy(site):
    return await busy_store.fill(site)


def panel(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title, exact=True))


def deed(busy, reason):
    return re.compile(rf"by {busy.operator.name} on \d{{4}}-\d\d-\d\d [\d:]+: “{reason}”")


async def test_support_finds_a_player_by_part_of_a_name_and_sees_all_on_one_page(site, open_page, busy):
    page = await open_console(open_page, site, "support", "player")
    await page.get_by_label("Player").fill(f"fell {busy.tag}")
    await page.keyboard.press("Enter")
    await expect(page.locator("tbody tr")).to_have_count(len(busy_store.GIVEN))
    await expect(page.get_by_role("row").filter(has_text=busy.hero.name)).to_contain_text("suspended until")
    await check_screen(page, "players-found")
    await page.get_by_role("link", name=busy.hero.name).click()

    await expect(panel(page, busy.hero.name)).to_contain_text(deed(busy, SUSPENSION_REASON))
    for title, text in (
        ("Balances", re.compile(r"Runes\d")),
        ("Items", "Tide"),
        ("Cards", "Copies"),
        ("Friends and chat", f"Has blocked Guest {busy.guest.actor[-4:]}"),
        ("Sanctions and operators' actions", VOID_REASON),
        ("Matches", "Veteran bot"),
        ("Pulls", re.compile(r"\d{4}-\d\d-\d\d [\d:]+album\.\d+\.\w+@\d+")),
        ("Orders of offers", "Delivered"),
        ("Statement", "couldn't be taken back"),
        ("Payments", "$4.99"),
    ):
        await expect(panel(page, title)).to_contain_text(text)
    await expect(page.get_by_role("row").filter(has_text="shortfall")).to_contain_text(
        deed(busy, VOID_REASON)
    )
    await expect(page.get_by_role("main")).not_to_contain_text("…")
    text = await page.get_by_role("main").inner_text()
    assert re.findall(r"\b(?:player|bot|operator)\.\w[\w.]*", text) == [busy.hero.actor]
    for table in await page.locator(".console-scroll").all():
        assert not await table.evaluate(SCROLLS)
    await check_screen(page, "player-busy")
    await button(page, "Go to Payments").click()
    await expect(page.get_by_role("heading", name="Payments")).to_be_in_viewport()


async def test_a_void_shows_wherever_the_match_does(site, bus, open_page, busy):
    sixteen = await bus.create_match("relay", [each.actor for each in busy.players[:16]])
    page = await open_console(open_page, site, address=f"matches?player=margit fell {busy.tag}")
    row = page.get_by_role("row").filter(has_text=busy.voided)
    await expect(row).to_contain_text(deed(busy, VOID_REASON))
    await expect(row.locator(".badge")).to_have_text(["suspended", "voided"])
    await expect(page.get_by_role("row").filter(has_text=busy.against_bot)).to_contain_text(deed(busy, ".+"))
    await expect(page.get_by_role("row").filter(has_text=sixteen)).to_contain_text(busy.players[15].name)
    assert not await page.locator(".console-scroll").evaluate(SCROLLS)
    await check_screen(page, "matches-busy")

    await page.get_by_role("link", name=busy.voided).click()
    await expect(page.get_by_text("It counts for nothing")).to_contain_text(deed(busy, VOID_REASON))
    await expect(page.locator(".replay-title")).not_to_contain_text("rated")
    await expect(page.locator(".replay-stage")).to_have_attribute("aria-busy", "false")
    await check_screen(page, "replay-voided")
    await page.goto(f"/console/#/match/{busy.against_bot}")
    await expect(page.get_by_label("See as")).to_contain_text("Seat 1: Veteran bot")
    await button(page, "Last step").click()
    await expect(page.get_by_role("region", name="In words")).to_contain_text("power cut")
    await expect(page.get_by_role("region", name="In words")).not_to_contain_text("operator.")

    for login, is_told_why in ((busy.rivals_login, True), (None, False)):
        player = await open_page(f"/#/match/{busy.voided}", login=login)
        result = player.get_by_role("region", name="Result")
        await expect(result.get_by_role("heading")).to_have_text("Voided")
        for claim in ("Rated", "1st"):
            await expect(player.get_by_text(claim, exact=True)).to_be_hidden()
        assert (VOID_REASON in await result.inner_text()) == is_told_why
        if is_told_why:
            await check_screen(player, "own-match-voided")


async def test_the_commands_show_a_void_and_its_shortfall(site, busy):
    listed = runebus(
        "matches",
        "--player",
        busy.hero.name,
        "--status",
        "finished",
        "--limit",
        2,
        "--json",
        "--redis",
        site.redis,
    )
    assert [(each["stream"], each["voided"]) for each in json.loads(listed.stdout)] == [
        (busy.voided, True),
        (busy.against_bot, False),
    ]
    statement = runebus("ledger", "statement", busy.hero.name, "--json", "--redis", site.redis)
    (short,) = json.loads(statement.stdout)["shortfalls"]
    assert (short["cause"], short["reason"]) == (busy.voided, VOID_REASON)


async def test_bad_input_gets_a_sentence_and_a_long_search_goes_on(site, open_page, busy):
    page = await open_console(open_page, site, "support", f"match/{busy.crowded}")
    await expect(page.get_by_role("heading", level=1)).to_contain_text(busy.rival.name)
    await check_screen(page, "match-crowded")
    for address, said in (
        ("player?who=bot.tactician.1", "Tactician"),
        ("player?who=player.0.nobody", "There is no player player.0.nobody"),
        ("player?who=player.999.X", "There is no player"),
        ("player?who=%25 (", "No player has “% (” in their name"),
        ("matches?player=nobody at all", "No player has"),
        (f"matches?player=muller {busy.tag}", f"{len(busy_store.GIVEN)} players have"),
        ("matches?id=(&status=lost&from=never", "No match fits."),
        ("match/%", "There is no match “%”"),
        ("match/match.0.none", "There is no match"),
    ):
        await page.goto(f"/console/#/{address}")
        await expect(page.get_by_role("main")).to_contain_text(said)
        await expect(page.get_by_role("alert")).to_have_count(0)

    unanswered = []
    short = {"matches": [], "next": "1", "searched_to": 86_400_000 * 400}
    await page.route("**/operator/matches*", lambda route: unanswered.append(route))
    await page.route("**/operator/matches*", lambda route: route.fulfill(json=short), times=1)
    await page.goto("/console/#/matches?game=army")
    await expect(page.get_by_role("status")).to_contain_text(
        "Still searching. The search has gone back to 1971"
    )
    await expect(page.get_by_text("No match fits.")).to_have_count(0)
    await (await eventually(lambda: unanswered))[0].fulfill(json=short | {"next": None, "searched_to": None})
    await expect(page.get_by_text("No match fits.")).to_be_visible()


@pytest.mark.long
async def test_the_other_pages_are_usable_with_a_busy_store(site, open_page, busy):
    page = await open_console(open_page, site)
    traced = f"trace?name={stream_of(busy.hero.actor, 'wallet')}@2"
    for address in ("log", "content", "system", traced, "tournaments", "webhooks", "reports", "gifts"):
        await page.goto("about:blank")
        await page.goto(f"/console/#/{address}", wait_until="networkidle")
        await expect(page.get_by_role("heading", level=1)).to_be_visible()
        await expect(page.get_by_role("alert")).to_have_count(0)
        await check_screen(page, f"busy-{address.partition('?')[0]}")
