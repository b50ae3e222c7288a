"""The console's Analytics page and its downloads, and cancelling a fork."""

import asyncio
import csv
import secrets
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.async_api import expect

from runebus.client.gateway import GatewayClient
from runebus.errors import RunebusError
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.settings import GatewaySettings
from runebus.store.connection import connect
from runebus_contracts import ledger
from runebus_contracts.players import stream_of
from tests.support import busy_store
from tests.support.browser import PASSWORD
from tests.support.screens import check_screen
from tests.support.waiting import eventually


@pytest.fixture
def console(site, open_page):
    async def open_(path):
        async with connect(site.redis) as redis:
            account = await Directory(redis).create(f"Ada {secrets.token_hex(3)}", PASSWORD, "operator")
        page = await open_page(f"/console#/{path}")
        await page.get_by_label("Name").fill(account.name)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.keyboard.press("Enter")
        return page

    return open_


def panel(page, title):
    return page.locator(".panel").filter(has=page.get_by_role("heading", name=title, exact=True))


async def download(page, button):
    """The file's name and rows. A cell without quotes is read as a number."""
    async with page.expect_download() as coming:
        await button.click()
    file = await coming.value
    with Path(await file.path()).open(encoding="utf-8-sig", newline="") as text:
        return file.suggested_filename, list(csv.reader(text, quoting=csv.QUOTE_NONNUMERIC))


async def with_a_past(route):
    """A running store can't be given earlier days, so the answer gets a month of cohorts."""
    stats = await (await route.fetch()).json()
    stats["players"]["cohorts"][:0] = [
        {
            "day": f"2020-01-{day:02}",
            "players": 1_000,
            "retention": [
                {
                    "day": later,
                    "returned": {"count": 1_000 // later, "of": 1_000, "rate": 1_000 // later / 1_000},
                }
                for later in (1, 3, 7, 14, 30)
                if day + later < 32
            ],
        }
        for day in range(1, 32)
    ]
    await route.fulfill(json=stats)


async def test_an_analyst_reads_and_downloads_the_figures_of_a_busy_store(site, bus, console):
    busy = await busy_store.fill(site)
    for player, seats in zip(busy.players[20:], (2, 4), strict=False):
        profile = stream_of(player.actor, "profile")
        for command in (
            {"type": "join_queue", "game": "lowball", "seats": seats, "bots": False},
            {"type": "cancel_ticket"},
        ):
            assert (await bus.send(profile, command, actor=player.actor)).error is None
        claim = await bus.send(
            stream_of(player.actor, "rewards"), {"type": "claim_streak"}, actor=player.actor
        )
        assert claim.error is None

    async def has_caught_up():
        await asyncio.sleep(1)  # Each answer costs a query of every table.
        with suppress(RunebusError):
            stats = await staff.get("/v1/analyst/stats", game="lowball")
            is_whole = all(stats[name] for name in ("offers", "rewards", "payments", "pulls"))
            return is_whole and {2, 4} <= {queue["seats"] for queue in stats["queues"]}

    async with connect(site.redis) as redis:
        login = await (await Logins.open(redis, GatewaySettings())).begin(busy.operator)
    async with GatewayClient(site.url, login=login) as staff:
        await eventually(has_caught_up)
    page = await console("stats?game=lowball&mode=Casual")
    _, (headings, *queues) = await download(page, panel(page, "Queues").get_by_role("button", name="CSV"))
    assert headings[:4] == ["Game", "Mode", "Seats", "Entry fee"]
    assert {2, 4} <= {row[2] for row in queues}

    await page.goto("/console#/stats?mode=Nonsense")
    await expect(page.get_by_text("No match has the mode “nonsense”. The modes are:")).to_be_visible()
    await check_screen(page, "console-analytics-nothing")
    await page.route("**/v1/analyst/stats*", with_a_past)
    await page.get_by_role("link", name="Clear the filters").click()
    for title in ("Offers", "Rewards", "Payments in USD", "Whole tables"):
        await expect(panel(page, title)).to_be_visible()
    await check_screen(page, "console-analytics-busy")

    cohorts = page.get_by_role("figure").filter(has_text="Retention by cohort")
    _, rows = await download(page, cohorts.get_by_role("button", name="CSV"))
    assert rows[-2:] == [
        ["2020-01-02", 1000, 1, 0.333, 0.142, 0.071, ""],
        ["2020-01-01", *rows[-2][1:6], 0.033],
    ]
    funnel = page.get_by_role("figure").filter(has_text="Visitors who reached each step")
    name, (_, visited, *_, finished) = await download(page, funnel.get_by_role("button", name="CSV"))
    assert name.endswith("visitors-who-reached-each-step.csv")
    assert (visited[0], visited[1] > len(busy.players), finished[1] >= 13) == ("Visited", True, True)
    await page.get_by_role("combobox", name="Table").select_option("first_visits")
    name, rows = await download(page, page.get_by_role("button", name="Download the table"))
    assert (name, busy.guest.actor in {row[0] for row in rows}) == ("first_visits.csv", True)


async def test_a_features_list_is_downloaded_whole_with_its_text_as_text(bus, console, new_player):
    actor = (await new_player()).account.actor
    for amount in range(1_001, 1_026):
        await bus.send(stream_of(actor, ledger.KIND), ledger.CorrectRunes("credit", amount, "=1+1\t太郎"))
    page = await console(f"player?who={actor}")

    button = page.locator(".console-table").filter(has_text="太郎").get_by_role("button", name="CSV").first
    _, (headings, *rows) = await download(page, button)

    amounts = [row[headings.index("Runes")] for row in rows if "=1+1\t太郎" in str(row[0])]
    assert amounts == list(range(1_025, 1_000, -1))


async def test_a_fork_with_a_bot_is_played_from_the_lobby_and_one_that_waits_is_cancelled(
    bus, console, open_page, new_player
):
    login = await new_player(f"Margit {secrets.token_hex(3)}")
    seats = [f"player.0.{secrets.token_hex(4)}" for _ in range(2)]
    origin = await bus.create_match("elementar", seats)
    page = await console(f"match/{origin}")
    dialog, create = page.get_by_role("dialog"), page.get_by_role("button", name="Create the fork")

    await page.get_by_role("button", name="Fork", exact=True).click()
    await dialog.get_by_label("Seat 0").fill("bot.genius.0")
    await create.click()
    await expect(dialog.get_by_role("alert")).to_contain_text("its bots are tactician")
    assert "404" in page.errors.pop()
    await dialog.get_by_label("Seat 0").fill("bot.random")
    await dialog.get_by_label("Seat 1").fill(login.account.name)
    await create.click()
    await expect(page.get_by_text(f"Forked from {origin}@1")).to_be_visible()
    lobby = await open_page(login=login)
    await expect(lobby.get_by_role("link").filter(has_text="Fork, ")).to_contain_text("Your move")

    held = asyncio.Queue()
    await page.route("**/forks", held.put_nowait)
    await page.get_by_role("button", name="Fork", exact=True).click()
    await create.click()
    request, address = await held.get(), page.url.partition("?")[0]
    await dialog.get_by_role("button", name="Cancel").click()
    await expect(page.get_by_text("Cancelling the fork")).to_be_visible()
    await request.fulfill(response=(made := await request.fetch()))
    await expect(page.get_by_text("The fork is cancelled.")).to_be_visible()
    assert (await bus.read((await made.json())["stream"]))[-1].events[-1]["reason"] == "aborted"
    assert page.url.startswith(address)
