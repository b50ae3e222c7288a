import asyncio
from functools import partial

import pytest
from playwright.async_api import expect

from tests.browser.duelling import attack_with_all, commit, seal_button
from tests.support.waiting import eventually

STAKE = 600
# Each has spent 5,000 of the 10,000 starting runes on a pack.
AFTER_THE_PACK = 5_000


async def from_pack_to_queue(page):
    for offer in ("Take the starter pack", "Open a pack"):
        await page.get_by_role("button", name=offer).first.click()
        await page.get_by_role("button", name="Done").click()

    await page.get_by_role("link", name="Decks", exact=True).click()
    await page.get_by_role("link", name="Copy").click()
    await page.get_by_label("Deck name").fill("pulled")
    # The starter deck uses all the other cards, and has no room for another Godrick Soldier.
    pulled = page.locator('.card-tile[aria-disabled="false"]').filter(has_not_text="Godrick Soldier,")
    await pulled.first.click()
    await page.get_by_role("button", name="Save deck").click()
    await expect(page.get_by_role("region", name="pulled")).to_contain_text("25 cards Ready to play")

    await page.get_by_role("link", name="Lobby").click()
    await page.get_by_role("article", name="Card Duel").get_by_role("button", name="Ladder match").click()
    await page.get_by_role("dialog").get_by_label("Deck").select_option("pulled")
    await page.get_by_label("Bid, of your").fill(str(STAKE))
    await page.get_by_role("button", name="Join the ladder queue").click()


async def play_a_turn(page):
    await expect(seal_button(page)).to_be_visible()
    await attack_with_all(page)


async def pass_a_turn(page):
    await expect(seal_button(page)).to_be_visible()
    await commit(page, seal_button(page))


async def has_balance(page, before_rewards):
    """Which quests a short duel finishes depends on the day and on the cards."""
    balance, rewards = await page.evaluate(
        """() => [
          document.querySelector(".wallet-balance")?.textContent,
          [...document.querySelectorAll("tbody tr")]
            .filter((row) => /^(Quest|Achievement)/.test(row.textContent))
            .map((row) => Number(row.cells[1].textContent.replace(/\\D/g, ""))),
        ]"""
    )
    return balance == f"{before_rewards + sum(rewards):,} runes"


@pytest.mark.long
async def test_two_players_go_from_a_pack_to_a_deck_to_a_paid_ladder_duel(open_page, new_player, bus):
    pages = [await open_page("/#/shop", login=await new_player(name)) for name in ("Aldric", "Brenna")]
    winner, loser = pages
    await asyncio.gather(*map(from_pack_to_queue, pages))

    await expect(winner.locator(".duel-meter.life")).to_have_text([f"{STAKE} runes"] * 2)
    # A second turn makes the resignation a loss. Nobody attacks in it, so there is no loot.
    for round, play in ((2, play_a_turn), (3, pass_a_turn)):
        await asyncio.gather(*map(play, pages))
        for page in pages:
            await expect(page.locator(".duel-middle")).to_contain_text(f"Round {round}")
    await loser.get_by_role("button", name="Resign").click()
    await loser.get_by_role("dialog").get_by_role("button", name="Resign").click()

    records = await bus.read(winner.url.rpartition("/")[2])
    dealt = [event for record in records for event in record.events if event["type"] == "deck_dealt"]
    assert [deck["size"] for deck in dealt] == [25, 25]
    for page, title, change in ((winner, "Victory", STAKE), (loser, "Defeat", -STAKE)):
        await expect(page.get_by_role("region", name="Result")).to_contain_text(title)
        await page.get_by_role("link", name="Wallet").click()
        await eventually(partial(has_balance, page, AFTER_THE_PACK + change))
        await expect(page.get_by_role("row", name="Match stake").get_by_role("link")).to_be_visible()

    # No kill is certain in so short a duel, so the loot is added to the server's answer.
    async def with_loot(route):
        history = await (await route.fetch()).json()
        history["matches"][0]["result"]["loot"] = 150
        await route.fulfill(json=history)

    await winner.route("**/v1/history*", with_loot)
    await winner.get_by_role("link", name="Lobby").click()
    past = winner.get_by_role("region", name="Past matches")
    await expect(past).to_contain_text(f"+30 trophies · +{STAKE} runes · +150 runes of loot")
