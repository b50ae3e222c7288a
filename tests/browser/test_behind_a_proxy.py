"""The pages at a sub-path, and while the gateway can't be reached. Any file that is missed fails a test."""

import re

import httpx
import pytest
from playwright.async_api import expect

from tests.support.browser import PASSWORD, ask_for_match, button
from tests.support.processes import runebus
from tests.support.proxy import NO_REDIRECT, nginx
from tests.support.waiting import eventually

OPERATOR = "the night shift"


@pytest.fixture(scope="module")
def games(site, tmp_path_factory):
    with nginx(site.url, tmp_path_factory.mktemp("nginx"), NO_REDIRECT) as url:
        yield url


@pytest.fixture(scope="module")
def operator(site):
    runebus("player", "create", OPERATOR, "--role", "operator", "--redis", site.redis, stdin=PASSWORD)


async def log_in(scope):
    await scope.get_by_label("Name").fill(OPERATOR)
    await scope.get_by_label("Password").fill(PASSWORD)
    await button(scope, "Log in").click()


def forgive_guesses(page):
    """Chromium fetches ahead, before the page has put the slash at the end of its address."""
    page.errors[:] = [error for error in page.errors if "/games/" in error or "404" not in error]


@pytest.mark.long
async def test_every_page_and_link_stays_under_the_sub_path_with_or_without_its_slash(
    open_page, games, operator
):
    host = await open_page(f"{games}/")
    for name in ("Ladder", "Shop", "Album", "Decks", "Wallet", "Lobby"):
        await host.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
        await expect(host.get_by_role("heading", level=1)).to_be_visible()
        await expect(host.get_by_text("can't be shown")).to_be_hidden()
    await ask_for_match(host, "ElementarClash", "Invite a friend", "Create the link")
    link = await host.get_by_label("Invitation link").input_value()
    assert link.startswith(f"{games}/#/invitation/")
    assert await host.evaluate("'runebus/games.login' in localStorage && !('runebus.login' in localStorage)")

    guest = await open_page(link.replace("/games/", "/games"))
    await button(guest, "Accept").click()
    await expect(guest).to_have_url(re.compile(f"{games}/#/match/"))
    forgive_guesses(guest)

    console = await open_page(guest.url.replace("/games/", "/games/console"))
    await log_in(console)
    await expect(console.get_by_role("link", name="Open in the game")).to_have_attribute("href", guest.url)
    forgive_guesses(console)


@pytest.mark.long
@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("/console", "sessionStorage['runebus.console.login']"),
        ("/#/account", "localStorage['runebus.login']"),
    ],
)
async def test_logging_out_works_while_the_gateway_is_away_and_it_is_told_later(
    open_page, site, operator, path, kept
):
    page = await open_page(path)
    await log_in(page if path == "/console" else page.get_by_role("region", name="Log in"))
    if path != "/console":
        await expect(page.get_by_role("article", name="Lowball")).to_be_visible()
        await page.locator("#account").click()
    await expect(button(page, "Log out")).to_be_visible()
    token = await page.evaluate(f"JSON.parse({kept}).token")

    def status():
        return httpx.get(f"{site.url}/v1/account", headers={"authorization": f"Bearer {token}"}).status_code

    await page.route("**/v1/**", lambda route: route.abort())
    await button(page, "Log out").click()
    await expect(button(page, "Log in")).to_be_visible()
    assert await page.evaluate(f"JSON.parse({kept} ?? null)") is None
    await expect(page.get_by_text("This browser is logged out")).to_be_visible()
    assert status() == 200

    await page.unroute("**/v1/**")
    await eventually(lambda: status() == 401)
    await expect(page.get_by_text("This browser is logged out")).to_be_hidden()
    page.errors[:] = [error for error in page.errors if not re.search("ERR_FAILED|status of 401", error)]
