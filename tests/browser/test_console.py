import json
import re
import secrets

import pytest
import redis
from playwright.async_api import expect

from runebus.operations.processes import announcing
from runebus.store.connection import connect
from runebus.web import WEB
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.players import stream_of
from tests.support.browser import PASSWORD
from tests.support.node import run_node
from tests.support.processes import runebus
from tests.support.screens import check_screen
from tests.support.waiting import PATIENCE_SECONDS

SEATS = ("player.0.north", "player.0.south")
MARKUP = "<img src=x onerror=f()>"


@pytest.fixture(scope="module")
def staff(site):
    for role in ("operator", "analyst"):
        runebus("player", "create", f"the {role}", "--role", role, "--redis", site.redis, stdin=PASSWORD)


@pytest.fixture
def console(open_page, staff):
    async def open_(path="/console", name="the operator"):
        page = await open_page(path)
        await page.get_by_label("Name").fill(name)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.keyboard.press("Enter")
        return page

    return open_


async def battle(bus, *moves, seats=SEATS):
    """Version 2 is seat 0's secret army, and 3 is seat 1's."""
    stream = await bus.create_match("army", seats, seed=7)
    for actor, units in zip(seats, (["healer"] * 9, ["tumbleweed", "infantry"]), strict=True):
        assert (await bus.send(stream, {"type": "recruit", "units": units}, actor=actor)).ok
    for move in moves:
        assert (await bus.send(stream, {"type": move}, actor=seats[0])).ok
    return stream


async def shows(page, version, title):
    await expect(page.locator("[aria-current=step] span").first).to_have_text(str(version))
    await expect(page.locator(".army-title h3").first).to_have_text(title)


def part(page, name):
    return page.get_by_role("region", name=name, exact=True)


async def test_a_match_is_found_and_scrubbed_by_slider_and_keys(bus, console):
    stream = await battle(bus, "step", "step", "undo", "redo", "undo", *["step"] * 20, "resign")
    page = await console()
    await page.get_by_label("Match id").fill(stream[-8:])
    await page.get_by_label("Status").select_option("finished")
    await page.get_by_role("button", name="Search").click()
    await expect(page.locator("tbody tr")).to_have_count(1)
    await check_screen(page, "console-matches")
    await page.get_by_role("link", name=stream).click()
    await shows(page, 1, "Muster")

    for _ in range(3):
        await page.keyboard.press("ArrowRight")
    await shows(page, 4, "Turn 1")
    await expect(part(page, "Command")).to_contain_text("step")
    await expect(part(page, "Events")).to_contain_text("turn_played")
    await expect(part(page, "State change")).to_contain_text("armies[1][id B1].hp300 → 298")
    await expect(page.get_by_role("list", name="Steps").locator("s")).to_have_count(1)
    await expect(page.locator("[data-key=step-5]")).to_contain_text("undone at 8")
    await page.locator("[data-key=step-6]").click()
    await shows(page, 6, "Turn 1")
    await expect(part(page, "Events")).to_contain_text("reversed")
    await page.keyboard.press("ArrowLeft")
    await shows(page, 5, "Turn 2")
    await check_screen(page, "console-replay")

    box = await page.get_by_role("slider").bounding_box()
    await page.mouse.move(box["x"] + 20, box["y"] + box["height"] / 2)
    await page.mouse.down()
    await page.mouse.move(box["x"] + box["width"], box["y"], steps=12)
    await page.mouse.up()
    await shows(page, 29, "Turn 21")
    await page.get_by_role("slider").fill("21")
    await shows(page, 21, "Turn 14")
    await expect(part(page, "State change")).to_contain_text("turn13 → 14")


async def test_a_seat_or_a_spectator_is_shown_no_secret_of_another(bus, console):
    page = await console(f"/console#/match/{await battle(bus)}?at=2")
    stage = page.locator(".replay-stage")
    for viewpoint, caption, knows in (
        ("1", "Seat 1", False),
        ("all", "Seat 0", True),
        ("spectator", "Open to all", False),
        ("0", "Seat 0", True),
    ):
        await page.get_by_label("See as").select_option(viewpoint)
        await expect(stage).to_have_attribute("aria-busy", "false")
        await expect(page.locator(".replay-caption")).to_have_text(re.compile(caption))
        for summary in await stage.locator("summary").all():
            await summary.click()
        await expect(stage.locator("pre").last).to_contain_text("terms")
        await expect(page.locator(".army-unit")).to_have_count(9 if knows else 0)
        assert ("healer" in (await stage.inner_html()).lower()) == knows


async def test_a_step_is_linked_to_and_forked_and_the_fork_is_followed_live(bus, console, new_player):
    stream = await battle(bus, "step", "step", "resign")
    tester = (await new_player(f"tester {secrets.token_hex(3)}")).account
    page = await console(f"/console#/match/{stream}")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.get_by_role("slider").fill("4")
    await page.get_by_label("See as").select_option("1")
    await page.get_by_role("button", name="Copy link").click()
    await expect(page.get_by_text("Copied the link to step 4")).to_be_visible()
    await expect(page).to_have_url(link := await page.evaluate("navigator.clipboard.readText()"))

    page = await console(link)
    await shows(page, 4, "Turn 1")
    await expect(page.get_by_label("See as")).to_have_value("1")
    await page.get_by_role("button", name="Fork").click()
    await page.get_by_role("dialog").get_by_label("Seat 0").fill(tester.name)
    await check_screen(page, "console-fork")
    await page.get_by_role("button", name="Create the fork").click()
    await expect(page.get_by_text(f"Forked from {stream}@4")).to_be_visible()
    await shows(page, 1, "Turn 1")

    fork = await page.locator(".replay-title code").inner_text()
    assert (await bus.send(fork, {"type": "step"}, actor=tester.actor)).ok
    await shows(page, 2, "Turn 2")
    await page.keyboard.press("ArrowLeft")
    await expect(page.get_by_label("Follow live")).not_to_be_checked()
    await bus.send(fork, {"type": "step"}, actor=tester.actor)
    await expect(page.get_by_text("Step 1 of 3")).to_be_visible()


async def test_a_player_cannot_get_in_even_by_claiming_a_role(bus, console, new_player):
    stream, name = await battle(bus), f"player {secrets.token_hex(3)}"
    login = await new_player(name)
    page = await console(f"/console#/match/{stream}", name)
    await expect(page.get_by_role("alert")).to_contain_text("for operators, support and analysts")
    await expect(page.get_by_text("runebus player create ada --role operator")).to_be_visible()
    await check_screen(page, "console-login")

    claim = {"token": login.token, "account": {"role": "operator"}}
    await page.evaluate("claim => sessionStorage['runebus.console.login'] = JSON.stringify(claim)", claim)
    await page.reload()
    await expect(page.get_by_role("alert")).to_have_text("this is for support and operators")
    assert "403" in page.errors.pop()


async def test_markup_in_names_and_commands_shows_as_text(site, bus, console, new_player):
    name = f"{MARKUP}{secrets.token_hex(3)}"
    actor = (await new_player(name)).account.actor
    stream = await battle(bus, seats=(actor, SEATS[1]))
    await bus.send(stream, {"type": "abort_match", "reason": MARKUP})
    await bus.send(stream_of(actor, "wallet"), {"type": "grant_runes", "amount": 1234, "reason": MARKUP})
    page = await console()

    async def is_text(place):
        await expect(place).to_contain_text(MARKUP)
        await expect(page.locator("main img")).to_have_count(0)

    await page.get_by_label("Player").fill(name)
    await page.keyboard.press("Enter")
    await expect(page.locator("tbody tr")).to_have_count(1)
    await is_text(page.locator("tbody"))
    await page.get_by_role("link", name=stream).click()
    await page.get_by_role("button", name="Last step").click()
    for place in (page.locator("h1"), *(part(page, each) for each in ("Command", "Events", "In words"))):
        await is_text(place)
    await page.get_by_role("link", name=name).click()
    await is_text(grant := page.get_by_role("row").filter(has_text="+1,234"))
    await check_screen(page, "console-player")
    await grant.get_by_role("link").click()
    await is_text(page.locator(".console-trace"))
    await check_screen(page, "console-trace")

    letter = {"stream": stream, "json": '{"actor": "service.x", "command": {"type": "x"}}', "error": MARKUP}
    with redis.Redis.from_url(site.redis) as store:
        entry = store.xadd(key := PartitionKeys(partition_of(stream)).dead_letters, letter)
        await page.get_by_role("link", name="System").click()
        await is_text(page.get_by_role("row").filter(has_text="the x service"))
        await check_screen(page, "console-system")
        store.xdel(key, entry)
    await expect(page.get_by_text("Needs attention")).to_be_visible()
    await expect(page.get_by_text("its next step is the dead letter")).to_be_visible()


async def test_the_system_page_names_a_stopped_service_and_owns_up_to_stale_figures(site, console):
    page = await console("/console#/system")
    await expect(page.get_by_role("status")).to_have_text("All is well")
    async with connect(site.redis) as store, announcing(store, dict, ["clans"]):
        await expect(page.get_by_text("clans isn't running")).to_be_visible()
        await expect(page.get_by_role("status")).to_have_text("Needs attention")
    await expect(page.get_by_role("status")).to_have_text("All is well")

    await page.route("**/v1/operator/status", lambda route: None)
    await expect(page.get_by_role("status")).to_have_text("Unknown")
    await expect(page.get_by_text("The figures below are from then")).to_be_visible()


async def test_an_analyst_gets_the_charts_and_nothing_else(bus, console):
    mode = secrets.token_hex(4)
    stream = await bus.new_stream()
    await bus.send(stream, {"type": "create_match", "game": "army", "seats": SEATS, "mode": mode})
    await bus.send(stream, {"type": "resign"}, actor=SEATS[0])
    page = await console(f"/console#/system?mode={mode}", "the analyst")
    await expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Analytics"])

    winner = page.get_by_role("listitem").filter(has_text="Seat 1")
    for _ in range(2 * PATIENCE_SECONDS):  # The tables are a few seconds behind the match.
        await expect(page.get_by_text(re.compile("As of|tables are empty"))).to_be_visible()
        if await winner.count():
            break
        await page.wait_for_timeout(500)
        await page.get_by_role("button", name="Show").click()
    await expect(winner).to_contain_text("100.0%20.7% to 100.0% · 1 of 1")
    await expect(winner.locator("rect")).to_have_attribute("x", "20.65%")
    await check_screen(page, "console-analytics")
    await page.get_by_role("button", name="Log out").click()
    await expect(page.get_by_role("heading", name="Operator's login")).to_be_visible()


def test_a_list_that_loses_one_item_shows_one_change():
    script = """
        const hand = [1, 2, 3, 4, 5, 6, 7], units = hand.map((id) => ({ id }));
        const after = { hand: hand.filter((card) => card !== 3), units: units.slice(1), constructor: null };
        console.log(JSON.stringify([...differences({ hand, units }, after)]));
    """
    script = (WEB / "console/replay/diff.js").read_text() + script
    assert json.loads(run_node("--input-type=module", "-e", script)) == [
        {"path": "hand[2]", "before": 3},
        {"path": "units[id 1]", "before": {"id": 1}},
        {"path": "constructor", "after": None},
    ]
