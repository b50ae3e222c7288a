import re

import pytest
from playwright.async_api import expect

from tests.support.browser import ask_for_match, button


@pytest.mark.long
async def test_friends_play_with_banks_see_whose_move_it_is_and_agree_to_a_draw(open_page, new_player):
    ann = await open_page(login=await new_player("Annika"))
    choices = {"Bank of time": "10 minutes each, plus 5 seconds a turn"}
    await ask_for_match(ann, "ElementarClash", "Invite a friend", "Create the link", **choices)
    link = await ann.get_by_label("Invitation link").input_value()
    bob = await open_page(link, login=await new_player("Bobbie"), width=390)
    await expect(bob.get_by_text("10 minutes each, plus 5 seconds a turn")).to_be_visible()
    await button(bob, "Accept").click()
    for page in (ann, bob):
        await expect(page.get_by_role("timer", name="Time left for Annika")).to_have_text(
            re.compile(r"^[1-9]:")
        )
        await expect(page.get_by_role("timer", name="Time left for Bobbie")).to_have_text("10:00")

    match = ann.url
    await ann.goto("/#/lobby")
    await expect(ann.get_by_role("region", name="In progress")).to_contain_text(
        re.compile(r"Your move · \d:")
    )
    await ann.goto(match)

    await button(bob, "Well played").click()
    await expect(ann.get_by_role("log")).to_contain_text("Bobbie: Well played")
    await button(ann, "Offer a draw").click()
    await button(ann.get_by_role("dialog"), "Offer").click()
    await expect(ann.get_by_text("You have offered a draw. Waiting for Bobbie.")).to_be_visible()
    await button(bob, "Accept the draw").click()
    await button(bob.get_by_role("dialog"), "Accept").click()
    for page in (ann, bob):
        await expect(page.get_by_role("region", name="Result")).to_contain_text("Draw")
