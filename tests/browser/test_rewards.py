from playwright.async_api import expect

from runebus_contracts import rewards
from runebus_contracts.bundles import Bundle
from runebus_contracts.matchmaking_pairing import match_of
from runebus_contracts.matchmaking_starts import StartMatch, pairing_for
from runebus_contracts.players import stream_of
from tests.support.actions import fill_action, open_console
from tests.support.browser import button
from tests.support.screens import check_screen

MARKUP = "<b>Sorry</b> & thanks"


async def test_a_newcomer_finds_the_daily_reward_claims_it_and_sees_a_quest_pay(open_page, new_player, bus):
    login, rival = await new_player(), (await new_player()).account.actor
    player = login.account.actor
    page = await open_page("/", login=login)
    link = page.get_by_role("banner").get_by_role("link", name="Daily reward")
    await link.click()
    streak = page.get_by_role("region", name="Daily reward")
    await expect(streak.locator("[aria-current]")).to_contain_text("500 runes")
    await check_screen(page, "rewards-new", in_sight=[".rewards-link", "[data-key=claim]"])
    assert await bus.read(stream_of(player, rewards.KIND)) == []

    await button(page, "Claim today's reward").click()
    await expect(streak).to_contain_text("Today's reward is yours")
    await expect(link).to_be_hidden()

    start = StartMatch("race", (player, rival), setup={"goal": 1})
    pairing = pairing_for(start, bus.actor, player)
    assert (await bus.send(pairing, start)).ok
    await anext(following := bus.follow(match_of(pairing)))
    await following.aclose()
    assert (await bus.send(match_of(pairing), {"type": "add", "amount": 1}, actor=player)).ok
    gift = rewards.ReceiveGift("sorry", Bundle({"runes": 5}, {"golden_rune": 2}), "operator.ada", MARKUP)
    assert (await bus.send(stream_of(player, rewards.KIND), gift)).ok
    quests = page.get_by_role("region", name="Today's quests").get_by_role("listitem")
    await expect(quests.filter(has_text="Three Matches")).to_contain_text("1 / 3")
    await expect(quests.filter(has_text="Victory of the Day")).to_contain_text("Earned")
    lately = page.get_by_role("region", name="Lately given")
    for words in ("Daily reward: Day 1", "Achievement: First Victory", f"Gift: {MARKUP}", "Golden Rune"):
        await expect(lately).to_contain_text(words)
    await check_screen(page, "rewards")

    await lately.get_by_role("link", name="see the match").first.click()
    await expect(page.get_by_role("list", name="Quests")).to_contain_text("Victory of the Day")
    await check_screen(page, "rewards-result")
    await page.goto("/#/wallet")
    await expect(page.locator(".wallet-balance").first).to_have_text("12,255 runes")


async def test_an_operator_puts_a_gift_for_everyone_together_in_the_console(site, open_page):
    """It stops at the preview, since other tests count their players' runes in this store."""
    page = await open_console(open_page, site, address="log")
    await page.get_by_role("link", name="Give a gift to everyone").click()
    await page.get_by_label("How many").fill("1500")
    await expect(page.locator("#navigation [aria-current]")).to_have_text("Actions")
    await button(page, "Add something else").click()
    await page.get_by_label("What").last.select_option(label="Limgrave packs")
    await page.get_by_label("How many").last.fill("2")
    await check_screen(page, "console-gifts")
    dialog = await fill_action(page, "Give to everyone", {"Name": "launch-week"})
    await expect(dialog.get_by_role("status")).to_contain_text("will get 1,500 runes and 2 Limgrave packs.")
    await expect(button(dialog, "Give to everyone")).to_be_enabled()
