"""What the match page does for any game, seen on a small one that has no view of its own."""

import json
import re

from playwright.async_api import expect

from runebus.web import WEB
from runebus_contracts.gacha import SaveDeck
from runebus_domain.kernel.decider import read_command
from tests.support.browser import button
from tests.support.node import run_node
from tests.support.screens import check_screen

CONTROLS = ("[data-key=hint]", "[data-key=rules]", "[data-key=resign]", ".match-goal")
# As a studio's own lobby would begin one.
FIRST_MATCH = """async () => {
  const games = await (await fetch("/v1/games")).json();
  return (await import("/ui/helpers.js")).firstMatch(games.find(({ name }) => name === "heap"));
}"""


async def test_a_newcomer_is_guided_warned_told_why_and_steps_through_the_loss(bus, open_page, new_player):
    page = await open_page(login=(login := await new_player("Nell")))
    await expect(page.get_by_role("article", name="The Heap")).to_be_visible()
    terms = await page.evaluate(FIRST_MATCH)
    assert (terms["bot"], terms["seats"]) == ("modest", 3)
    stream, seats = await bus.new_stream(), [login.account.actor, "bot.modest.1", "bot.modest.2"]
    creation = {"type": "create_match", "game": "heap", "seats": seats, "bots": [None, "modest", "modest"]}
    assert (await bus.send(stream, creation, actor="operator.test")).ok
    await page.goto(f"/#/match/{stream}")
    guide, tip, dialog = (
        page.get_by_role("region", name="Guide"),
        page.get_by_role("tooltip"),
        page.get_by_role("dialog"),
    )
    table, log = page.get_by_role("group", name="The table"), page.get_by_role("log")
    await expect(guide).to_contain_text("Be the last player who is still in.")
    await expect(page.get_by_role("list", name="Seats")).to_contain_text("Nell (you) Red")
    await check_screen(page, "match-guide", in_sight=(*CONTROLS, "[data-key=undo]"))
    await button(guide, "Next").click()
    await expect(page.locator(".generic-offers")).to_have_css("outline-style", "solid")

    await button(page, "Undo").hover()
    await expect(tip).to_have_text("There is no move that can be undone.")
    await button(page, "Flint").click()
    await button(page, "Flint").click()
    await page.reload()
    await expect(button(page, "Remove Flint")).to_have_count(2)
    await expect(guide).to_contain_text("Pick a stone")
    await button(page, "Flint").focus()
    await expect(tip).to_have_text("Take one stone or two.")
    await page.keyboard.press("Escape")
    await expect(tip).to_be_hidden()
    await button(page, "Take").click()
    await expect(table).to_have_text("The heap has 16 stones.")
    await expect(button(page, "Remove Flint")).to_have_count(0)
    await expect(guide).to_contain_text("Play on")

    await button(page, "Hint").click()
    await expect(page.get_by_role("status", name="Hint")).to_contain_text("Take one stone.")
    await check_screen(page, "match-hint", in_sight=["[data-key=play-hint]"])
    await button(page, "Play it").click()
    await expect(guide).to_contain_text("The heap is shrinking.")
    await expect(log).to_contain_text("Nell takes 1.Modest bot 1 takes 1.")
    await button(guide, "Skip the guide").click()
    await expect(guide).to_be_hidden()

    await button(page, "Rules").click()
    await expect(dialog.get_by_role("img", name="Three stones")).to_have_js_property("naturalWidth", 120)
    await check_screen(page, "match-rules")
    await button(dialog, "Close").click()
    await button(page, "Resign").click()
    await expect(dialog.locator("p").first).to_have_text("You will lose this match.")
    await check_screen(page, "match-resign")
    await button(dialog, "Back").click()

    await page.get_by_role("button", name="Grab").click()
    dialog = page.get_by_role("alertdialog")
    await expect(dialog).to_contain_text("Whoever grabs three is out.")
    await check_screen(page, "match-caution")
    await button(dialog, "Back").click()
    await expect(table).to_have_text("The heap has 13 stones.")
    await page.get_by_role("button", name="Grab").click()
    await button(dialog, "Play it anyway").click()
    await expect(page.get_by_role("region", name="Result")).to_contain_text("DefeatNell grabbed three.")
    await expect(log).not_to_contain_text(re.compile(r"[Ss]eat \d|player\.|bot\.|last.in"))
    await check_screen(page, "match-result")

    await button(page, "Step through").click()
    await expect(table).to_have_text("The heap has 20 stones.")
    await button(page, "Forward").click()
    await expect(table).to_have_text("The heap has 18 stones.")
    await expect(page.get_by_role("status", name="This step")).to_contain_text("Nell takes 2.")
    await check_screen(page, "match-step", in_sight=["[data-key=Forward]"])

    for path, heading in (("rules/heap", "The Heap"), ("account", "Nell")):
        await page.goto(f"/#/{path}")
        await expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
        await check_screen(page, path.partition("/")[0])


async def test_a_player_who_is_out_is_told_so_and_a_resting_finger_only_reads(bus, open_page, new_player):
    login = await new_player()
    stream = await bus.create_match("heap", [login.account.actor, "bob", "cat"])
    page = await open_page(f"/#/match/{stream}", login=login, width=390)
    box = await button(page, "Resign").bounding_box()
    touch = (await page.context.new_cdp_session(page)).send
    finger = {"x": box["x"] + 10, "y": box["y"] + 10}
    await touch("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    await expect(page.get_by_role("tooltip")).to_contain_text("Give up this match.")
    await page.wait_for_timeout(500)
    await touch("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    await bus.send(stream, {"type": "grab"}, actor=login.account.actor)
    await expect(page.get_by_text("You are out of this match.")).to_be_visible()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await expect(page.get_by_role("listitem").filter(has_text="(you)")).to_contain_text("Out")
    await expect(button(page, "Resign")).to_be_hidden()
    await check_screen(page, "match-out")
    await page.goto("/#/account")
    await expect(page.get_by_role("heading", name="Create account")).to_be_visible()
    await check_screen(page, "account-guest")


def test_a_malformed_field_is_refused_in_a_players_words():
    bodies = [
        {"name": "", "cards": []},
        {"name": "x" * 999, "cards": []},
        {"cards": []},
        {"name": "a", "cards": 1},
    ]
    refusals = [
        read_command({"type": "save_deck", **body}, {"save_deck": SaveDeck}).message for body in bodies
    ]
    script = (WEB / "ui/text.js").read_text().replace("import ", "// ")
    script += f"console.log(JSON.stringify({json.dumps([*refusals, 'it is late'])}.map(refusalText)))"
    empty, long, missing, mistyped, plain = json.loads(run_node("--input-type=module", "-e", script))
    assert empty == missing == "The name can't be left empty."
    assert re.fullmatch(r"The name must be [^:`]+\.", long)
    assert re.fullmatch(r"The cards must be [^:`]+\.", mistyped)
    assert plain == "It is late."
