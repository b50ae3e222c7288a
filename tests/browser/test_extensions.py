"""A studio's own view and pages, as the docs show them, on servers that leave out features."""

import os
import re

import httpx
import pytest
from playwright.async_api import expect

from runebus.client import BusClient
from runebus.store.embedded.server import embedded_server
from tests.support.browser import PASSWORD, ask_for_match, button, resign
from tests.support.gateway import gateway_process
from tests.support.jobs import FEATURES
from tests.support.processes import ROOT, runebus

STUDIO = """
from pathlib import Path
from msgspec.structs import replace
import lowball
from runebus.extension import Service

HERE = Path(__file__).parent
GAME = replace(lowball.GAME, web=HERE / "lowball_web")
clans, garbled, throwing = (Service(name, web=HERE / name) for name in ("clans", "garbled", "throwing"))
"""
ENTRY_POINTS = """
[runebus.games]
lowball = studio:GAME
[runebus.services]
clans = studio:clans
garbled = studio:garbled
throwing = studio:throwing
"""
THROWING = """
const fail = () => { throw new Error("on purpose"); };
export default {
  pages: { lobby: { mount: fail } },
  slots: { lobby: fail, player: fail, header: (root, { actor }) => root.append(actor) },
};
"""


def example_in(page):
    return re.search(r"```js\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


@pytest.fixture(scope="module", params=[["gacha"], FEATURES], ids=["no gacha", "no feature"])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    files = {
        "studio.py": STUDIO,
        "studio-0.dist-info/METADATA": "Name: studio\nVersion: 0\n",
        "studio-0.dist-info/entry_points.txt": ENTRY_POINTS,
        "lowball_web/view.js": example_in("games/view.md"),
        "lowball_web/rules.md": "# Low Ball\n\nBid <b>low</b>.\n\n| Bid | Prize |\n|--:|---|\n| 1 | one |\n",
        "clans/play.js": example_in("services/pages.md"),
        **{f"garbled/{script}": "export default {" for script in ("play.js", "console.js")},
        **{f"throwing/{script}": THROWING for script in ("play.js", "console.js")},
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    path = os.pathsep.join(map(str, (folder, ROOT / "examples/lowball")))
    env = {**os.environ, "PYTHONPATH": path, "RUNEBUS_WITHOUT": ",".join(request.param)}
    with (
        embedded_server(tmp_path_factory.mktemp("site")) as redis,
        gateway_process(redis, command=["up"], env=env) as up,
    ):
        up.redis, up.has_matchmaking = redis, "matchmaking" not in request.param
        yield up


def take_errors_of_the_broken_services(page):
    named = {re.search("the service (garbled|throwing)|$", error)[1] or error for error in page.errors}
    assert named == {"garbled", "throwing"}
    page.errors.clear()


async def test_a_services_page_shows_beside_broken_ones_and_a_feature_that_is_left_out_does_not(
    open_page, site, new_player
):
    login = await new_player("Wren")
    page = await open_page(login=login)
    links = [
        "Lobby",
        *(["Ladder", "Tournaments", "Items", "Wallet"] if site.has_matchmaking else []),
        "Clans",
    ]
    await expect(page.get_by_role("navigation", name="Main").get_by_role("link")).to_have_text(links)
    await expect(page.get_by_role("banner")).to_contain_text(login.account.actor)
    await expect(page.get_by_role("alert")).to_have_text("Part of throwing can't be shown: on purpose")
    await page.get_by_role("link", name="Find a clan").click()
    await expect(page.get_by_text("Welcome, Wren.")).to_be_visible()
    await page.goto("/#/shop")
    await expect(page.get_by_role("alert")).to_contain_text("no such page")
    assert httpx.get(f"{site.url}/ui/services/gacha/play.js").status_code == 404

    await page.goto("/#/lobby")
    await page.get_by_role("article", name="Low Ball").get_by_role("link", name="Rules").click()
    await expect(page.get_by_role("cell", name="one")).to_be_visible()
    await expect(page.get_by_text("Bid <b>low</b>.")).to_be_visible()

    await page.goto("/#/lobby")
    duel = page.get_by_role("article", name="Card Duel")
    if site.has_matchmaking:
        ways = ["Learn to play", "Casual match", "Ladder match", "Invite a friend", "Custom game"]
        await expect(duel.get_by_role("button")).to_have_text([*ways, "Play against a bot"])
        await ask_for_match(page, "Card Duel", "Custom game", "Start")
        await expect(button(page, "Seal plan")).to_be_visible()
    else:
        await expect(duel).to_be_visible()
        await expect(duel.get_by_role("button")).to_have_count(0)
    assert not re.search(r"shop|album|pack", await page.locator("body").inner_text(), re.IGNORECASE)
    take_errors_of_the_broken_services(page)


async def test_a_games_own_view_plays_a_match_with_or_without_matchmaking(open_page, site, new_player):
    login = await new_player()
    seats = (login.account.actor, "player.0.south")
    async with BusClient(site.redis) as bus:
        stream = await bus.create_match("lowball", seats)
        assert (await bus.send(stream, {"type": "bid", "number": 2}, actor=seats[1])).ok
    page = await open_page(f"/#/match/{stream}" if site.has_matchmaking else "/", login=login)
    if not site.has_matchmaking:
        await page.get_by_role("region", name="In progress").get_by_role("link", name="Low Ball").click()
    await button(page, "Play 1").click()
    await expect(page.get_by_role("heading", name="Round 2")).to_be_visible()
    await resign(page)
    await expect(page.get_by_role("region", name="Result")).to_contain_text("Defeat")
    await page.get_by_role("link", name="Lobby").first.click()
    await expect(page.get_by_role("link", name="Find a clan")).to_be_visible()
    take_errors_of_the_broken_services(page)


async def test_the_console_shows_only_the_features_that_run(open_page, site):
    runebus("player", "create", "Olga", "--role", "operator", "--redis", site.redis, stdin=PASSWORD)
    page = await open_page("/console/#/player?who=Olga")
    await page.get_by_label("Name").fill("Olga")
    await page.get_by_label("Password").fill(PASSWORD)
    await button(page, "Log in").click()
    panels = ["Olga", "Sanctions and operators' actions", "Matches"]
    if site.has_matchmaking:
        summary, history = (
            ["Items", "Balances", "Friends and chat"],
            ["Orders of offers", "Statement", "Payments"],
        )
        panels = [panels[0], *summary, *panels[1:], *history]
    await expect(page.get_by_role("heading", level=2)).to_have_text(panels)
    await expect(page.get_by_role("alert")).to_have_text("Part of throwing can't be shown: on purpose")
    take_errors_of_the_broken_services(page)
