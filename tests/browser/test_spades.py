"""examples/spades, run from its own folder as its README says."""

import asyncio
import os
import re
import shutil

import pytest
from playwright.async_api import expect

from runebus.client.gateway import GatewayClient
from runebus.store.embedded.server import embedded_server
from tests.support.browser import PASSWORD, ask_for_match, button
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT, runebus
from tests.support.screens import check_screen
from tests.support.waiting import eventually

FOLDER = ROOT / "examples/spades"
CARDS = 2


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its published content makes every match one short hand."""
    folder = tmp_path_factory.mktemp("spades")
    (package := folder / "spades-0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: spades\nVersion: 0\n")
    (package / "entry_points.txt").write_text("[runebus.games]\nspades = spades:GAME\n")
    draft = shutil.copytree(FOLDER / "src/spades/content", folder / "draft")
    (draft / "length.toml").write_text(f"target = 500\nfloor = -200\nhands = 1\ncards = {CARDS}\n")
    path = os.pathsep.join(map(str, (folder, FOLDER / "src")))
    project = {"env": {**os.environ, "PYTHONPATH": path}, "cwd": FOLDER}
    with embedded_server(folder / "store") as redis:
        runebus("content", "publish", "spades", draft, "--redis", redis, **project)
        with gateway_process(redis, command=["up"], **project) as up:
            up.redis = redis
            yield up


async def overbid(url, name):
    """Queues alone and bids every trick. Two such partners lose more than two bids of 1 can."""
    async with GatewayClient(url) as client:
        await client.register(name, PASSWORD)
        joined = await client.send("profile", {"type": "join_queue", "game": "spades", "mode": "ladder"})
        assert joined.error is None
        async for update in client.follow("profile", after=0):
            if found := [event["match"] for event in update.events if event["type"] == "ticket_matched"]:
                break
        async for update in client.follow(found[0], include=["view", "moves"]):
            if update.match.finished:
                break
            if update.match.seat in update.waiting:
                moves = [move for move in update.moves if move["type"] in ("bid", "play_card")]
                assert (await client.send(found[0], moves[-1])).error is None
    return update.match.outcomes[update.match.seat]


async def play_the_hand(page, partner, choose):
    await expect(page.locator(".spades-player.spades-north")).to_contain_text(partner)
    bid = button(page.get_by_role("group", name="Your bid"), "1")
    await expect(bid).to_be_visible()
    if partner == "Ann":
        await page.get_by_role("group", name="Your hand").get_by_role("button").first.hover()
        await expect(page.get_by_role("tooltip")).to_have_text(
            "Everyone bids before the first card is played."
        )
        await expect(button(page, "Hint")).to_be_disabled()
        await check_screen(page, "spades-bidding", in_sight=[".spades-hand"])
    await choose(bid)
    hand = page.get_by_role("group", name="Your hand")
    for held in range(CARDS, 0, -1):
        await expect(hand.get_by_role("button")).to_have_count(held)
        await expect(hand.get_by_role("button", disabled=False).first).to_be_visible()
        await choose(hand.get_by_role("button", disabled=False).first)


async def test_two_friends_queue_as_a_party_beat_two_others_and_both_get_the_win(site, open_page, new_player):
    ann = await open_page(login=await new_player("Ann"))
    await expect(ann.get_by_role("banner")).to_contain_text("The Spade Room")
    await expect(ann.get_by_role("article")).to_have_count(1)
    await button(ann, "Start a party").click()
    link = await ann.get_by_label("Party link").input_value()
    ben = await open_page(link, login=await new_player("Ben"), width=390)
    await button(ben, "Join the party").click()
    await expect(ann.get_by_role("list", name="Party members")).to_contain_text("Ben")
    await ask_for_match(ann, "Spades", "Ladder match", "Join the ladder queue")
    await button(ben, "Ready").click()
    await expect(ann.get_by_text("entry fee 50 Chips")).to_be_visible()
    pot = ben.get_by_role("dialog").get_by_role("list", name="The pot")
    await expect(pot).to_contain_text(
        "50 Chips from each player, held when the match starts. You have 1,000."
    )
    await expect(pot).to_contain_text("the house keeps 10. The winning team shares 190 Chips.")
    await check_screen(ben, "spades-entry-fee")
    await button(ben.get_by_role("dialog"), "Ready").click()

    async with asyncio.TaskGroup() as tasks:
        others = [tasks.create_task(overbid(site.url, name)) for name in ("Cleo", "Dirk")]
        tasks.create_task(play_the_hand(ann, "Ben", lambda move: move.press("Enter")))
        tasks.create_task(play_the_hand(ben, "Ann", lambda move: move.click()))

    assert [other.result() for other in others] == ["loss", "loss"]
    assert await ben.evaluate("document.documentElement.scrollWidth") == 390
    await expect(ann.get_by_role("region", name="Result")).to_contain_text(
        re.compile(r"(Ann and Ben|Ben and Ann) had more points")
    )
    await check_screen(ann, "spades-result")
    for page in (ann, ben):
        await expect(page.get_by_role("region", name="Result")).to_contain_text("Victory")
        await expect(page.get_by_role("region", name="Result")).to_contain_text(re.compile(r"\+\d+ trophies"))
        await expect(page.get_by_role("region", name="Result")).to_contain_text("You won 95 Chips")
        await expect(page.get_by_role("table", name="Score sheet")).to_contain_text("Bid 2 + 2")
        await page.get_by_role("link", name="Ladder", exact=True).click()
        await expect(page.get_by_role("region", name="Your standing")).to_contain_text("Wins1Losses0Draws0")
    await ann.evaluate("location.hash = '#/wallet'")
    await expect(ann.get_by_role("list", name="Other currencies")).to_contain_text("1,045 Chips")
    await expect(ann.get_by_role("row").filter(has_text="Winnings from a pot")).to_contain_text("+100Chips")
    await check_screen(ann, "spades-wallet")


async def test_a_host_chooses_to_play_for_a_fee_and_a_guest_reads_it_before_accepting(
    site, open_page, new_player
):
    host = await open_page(login=await new_player("Hana"))
    await button(host, "Invite a friend").click()
    await host.get_by_label("Play for an entry fee of 20 Chips").check()
    await button(host, "Create the link").click()
    link = await host.get_by_label("Invitation link").input_value()
    guest = await open_page(link, login=await new_player("Gus"), width=390)
    await expect(guest.get_by_role("list", name="The pot")).to_contain_text(
        "The winning team shares 80 Chips."
    )
    await check_screen(guest, "spades-invitation")
    await button(guest, "Accept, for 20 Chips").click()
    await expect(host.get_by_text("Gus is waiting for the others")).to_be_visible()


async def test_a_card_back_is_bought_for_chips_and_shows_at_the_table(bus, open_page, new_player):
    login = await new_player("Edda")
    actor, profile = login.account.actor, login.account.actor.replace("player", "profile")
    page = await open_page("/#/items/offers", login=login)
    offer = page.get_by_role("article", name="Midnight Back")
    await expect(page.get_by_role("article", name="Welcome Bundle")).to_have_count(0)
    await button(offer, "Buy for 300 Chips").click()
    await expect(page.get_by_role("alertdialog")).to_contain_text("which leaves you 700 Chips")
    await button(page.get_by_role("alertdialog"), "Buy").click()
    await button(offer, "Equip").click()

    async def profile_has(type):
        return [event for each in await bus.read(profile) for event in each.events if event["type"] == type]

    await eventually(lambda: profile_has("equipment_noted"))
    assert (await bus.send(profile, {"type": "play_bot", "game": "spades"}, actor=actor)).ok
    (matched,) = await eventually(lambda: profile_has("ticket_matched"))
    midnight, table = re.compile(r"rgb\(20, 40, 79\)"), f"/#/match/{matched['match']}"
    await page.goto(table)
    for viewer in (page, await open_page(table)):
        backs = viewer.locator(".spades-player", has_text="Edda").locator(".spades-backs i")
        await expect(backs.first).to_have_css("background-image", midnight)
        others = viewer.locator(".spades-player", has_not_text="Edda").locator(".spades-backs i")
        await expect(others.first).not_to_have_css("background-image", midnight)
    await check_screen(page, "spades-card-back")
