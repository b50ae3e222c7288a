import os
import re

import pytest
from playwright.async_api import expect

from runebus.store.embedded.server import embedded_server
from tests.support.browser import ask_for_match, button
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT
from tests.support.screens import check_screen

MARKUP = "<b>Ann</b>"
A_MATCH = re.compile("#/match/")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The shared site lists no game with teams."""
    plugins = tmp_path_factory.mktemp("plugins")
    (package := plugins / "tug-0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: tug\nVersion: 0\n")
    (package / "entry_points.txt").write_text("[runebus.games]\ntug = tests.matchmaking.wager:TEAM_GAME\n")
    path = os.pathsep.join(map(str, (plugins, ROOT)))
    with (
        embedded_server(tmp_path_factory.mktemp("site")) as redis,
        gateway_process(
            redis, command=["up", "--games", "tug"], env={**os.environ, "PYTHONPATH": path}
        ) as up,
    ):
        yield up


@pytest.mark.long
async def test_friends_on_phones_make_a_party_get_ready_and_choose_their_team(open_page, new_player):
    ann = await open_page(login=await new_player(MARKUP), width=390)
    await button(ann, "Start a party").click()
    link = await ann.get_by_label("Party link").input_value()
    bob = await open_page(link, login=await new_player("Bob"), width=390)
    await button(bob, "Join the party").click()
    for page in (ann, bob):
        await expect(page.get_by_role("list", name="Party members")).to_contain_text(f"{MARKUP}LeaderBob")
        assert await page.evaluate("document.documentElement.scrollWidth") <= 390

    await ask_for_match(ann, "Tug", "Ladder match", "Join the ladder queue")
    await expect(ann.get_by_role("heading", name="Waiting for Bob")).to_be_visible()
    await check_screen(ann, "party")
    await button(bob, "Ready").click()
    await button(bob.get_by_role("dialog"), "Ready").click()
    await expect(ann.get_by_role("heading", name="Looking for players")).to_be_visible()
    await button(ann, "Remove").click()
    await expect(bob.get_by_text("the leader removed you")).to_be_visible()
    await expect(ann.get_by_text("a member has left your party")).to_be_visible()
    await button(bob, "Enter a code").click()
    await bob.get_by_label("Its code or link").fill(link)
    await button(bob, "Join").click()
    await expect(bob.get_by_role("dialog").get_by_role("alert")).to_contain_text("The leader removed you")

    choices = {"Your team": "Team B", "Seats for bots": "2"}
    await ask_for_match(ann, "Tug", "Invite a friend", "Create the link", **choices)
    await bob.goto(await ann.get_by_label("Invitation link").input_value())
    await bob.get_by_label("Your team").select_option(f"Team B, with {MARKUP}")
    await button(bob, "Accept").click()
    await expect(bob).to_have_url(A_MATCH)
    await bob.goto("/#/lobby")
    await expect(bob.get_by_text(f"with {MARKUP} · against")).to_be_visible()
