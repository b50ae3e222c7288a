import json

import pytest
from msgspec.json import decode
from playwright.async_api import expect

from runebus_contracts.players import stream_of
from runebus_domain.gacha import Receipt, why_unproven
from tests.support.screens import check_screen
from tests.support.slips import slip

LONGSWORD, MARGIT, VAGABOND, STONESWORD_KEY = 418, 204, 605, 810
MARKUP = "<img src=x onerror=alert(1)>"


def button(page, name):
    return page.get_by_role("button", name=name).first


async def collector(bus, new_player, cards):
    """A player with the starter pack and these cards."""
    login = await new_player()
    album = stream_of(login.account.actor, "album")
    assert (await bus.send(album, {"type": "take_starter_pack"})).ok
    for card, copies in cards.items():
        grant = {"type": "grant_cards", "card": card, "copies": copies, "reason": "a test"}
        assert (await bus.send(album, grant)).ok
    return login, album


@pytest.mark.long
async def test_a_pack_matches_its_receipt_and_the_hash_that_was_shown(open_page, new_player):
    page = await open_page("/#/shop", login=await new_player())
    await button(page, "Odds").click()
    await expect(page.get_by_role("row", name="Legendary")).to_contain_text("0.7%1.608%")
    await check_screen(page, "shop-odds")
    await page.keyboard.press("Escape")
    await expect(button(page, "Open a pack")).to_be_enabled()
    shown_hash = await page.locator(".seed-hash").inner_text()
    await page.get_by_label("Your seed").fill("my own")
    await page.reload()
    await expect(page.get_by_label("Your seed")).to_have_value("my own")

    await button(page, "Open a pack").click()
    await expect(page.locator(".opening-card.turned")).to_have_count(5)
    rarities = await page.locator(".opening-card").evaluate_all("all => all.map(one => one.dataset.rarity)")
    await button(page, "Done").click()
    await expect(page.locator(".purse")).to_have_text("5,000 runes")

    await button(page, "Reveal the secret").click()
    await expect(page.locator(".seed-hash")).not_to_have_text(shown_hash)
    async with page.expect_download() as download:
        await button(page, "Download receipts").click()
    (receipt,) = decode((await (await download.value).path()).read_bytes(), type=list[Receipt])
    assert (why_unproven(receipt), receipt.seed_hash, receipt.player_seed) == (None, shown_hash, "my own")
    assert [card.rarity for card in receipt.cards] == rarities


async def test_a_card_is_starred_upgraded_and_sold_and_the_wallet_tells_of_it(open_page, new_player, bus):
    login, _ = await collector(bus, new_player, {LONGSWORD: 2})
    page = await open_page("/#/album", login=login)
    await page.get_by_label("Search").fill("longsw")
    await expect(page.locator(".card-tile")).to_have_count(1)
    await button(page, "Longsword").click()
    news = page.locator(".workbench-news")

    await button(page, "Star up").click()
    await expect(news).to_contain_text("1 star")
    await expect(page.get_by_role("dialog")).to_contain_text("The deck “starter” needs 2")
    await expect(button(page, "Star up")).to_be_disabled()
    await button(page, "Sell").click()
    await expect(news).to_contain_text("Sold 1 for 100")
    await button(page, "Sell").click()
    await expect(page.get_by_role("alertdialog")).to_contain_text("“starter” needs 2, and can't be played")
    await button(page, "Back").click()
    await button(page, "Buy 1 for 200 runes").click()
    await expect(page.get_by_role("dialog")).to_contain_text("(you have 1)")
    await button(page, "Upgrade").click()
    await expect(page.locator(".workbench .tcg-marks")).to_have_text("1★ +1")
    await page.keyboard.press("Escape")
    await expect(button(page, "Longsword")).to_be_focused()

    await page.locator(".purse").click()
    await expect(page.locator(".wallet-balance")).to_have_text("9,900 runes")
    await expect(page.get_by_role("row", name="Materials")).to_contain_text("\N{MINUS SIGN}200")
    await expect(page.get_by_role("row", name="Cards sold")).to_contain_text("+100")
    await check_screen(page, "wallet")


async def test_a_deck_is_refused_by_the_cards_name_and_saved_with_its_choices(open_page, new_player, bus):
    login, album = await collector(bus, new_player, {LONGSWORD: 2, MARGIT: 1})
    page = await open_page("/#/decks/copy/starter", login=login)
    await page.get_by_label("Deck name").fill(MARKUP)
    for name in ("Add Margit", "Add Longsword", "One more Longsword"):
        await button(page, name).click()
    await expect(page.locator(".deck-fault")).to_contain_text("at most 3 of Longsword")

    await page.get_by_label("Heavy attack").select_option(label="Holy hammer")
    await page.reload()
    await expect(page.locator(".deck-fault")).to_contain_text("at most 3 of Longsword")
    await check_screen(page, "builder", in_sight=[".deck-size", ".deck-verdict", ".deck-bar .primary"])
    await page.set_viewport_size({"width": 390, "height": 844})
    await button(page, "Show deck").click()
    await check_screen(page, "builder-deck", in_sight=[".deck-size", ".deck-row"])
    await page.set_viewport_size({"width": 1280, "height": 800})
    await page.get_by_role("link", name="Decks", exact=True).click()
    await expect(page.locator(".deck-draft")).to_contain_text("27 cards Not saved")
    await check_screen(page, "decks")
    await page.get_by_role("link", name="Go on building").click()
    await button(page, "One fewer Longsword").click()
    await button(page, "Save deck").click()
    box = page.get_by_role("region", name=MARKUP)
    await expect(box.get_by_role("heading")).to_have_text(MARKUP)
    await expect(box).to_contain_text("Ready to play")
    await expect(page.locator(".deck-draft")).to_have_count(0)
    assert '"heavy": "holy_hammer"' in json.dumps((await bus.read(album))[-1].events)

    await bus.send(album, {"type": "revoke_cards", "card": MARGIT, "reason": "a test"})
    await expect(box).to_contain_text("Margit the Fell Omen, and the album has 0")
    await button(box, "Delete").click()
    await button(page, "Delete the deck").click()
    await expect(box).to_have_count(0)


async def test_a_long_history_comes_in_pages_and_a_poor_player_claims(open_page, new_player, bus):
    login = await new_player()
    wallet = stream_of(login.account.actor, "wallet")
    fine = {"type": "correct_runes", "direction": "debit", "amount": 180, "reason": MARKUP}
    for sent in [await bus.submit(wallet, fine) for _ in range(55)]:
        assert (await sent).ok
    page = await open_page("/#/wallet", login=login)
    rows = page.locator("tbody tr")
    await expect(rows).to_have_count(50)
    await expect(rows.first).to_contain_text(MARKUP)

    await button(page, "Top up with 1,000 runes").click()
    await button(page, "Show earlier").click()
    await expect(rows).to_have_count(57)
    await expect(rows.first).to_contain_text("+1,0001,100")
    await expect(rows.last).to_contain_text("Starting runes")


async def test_a_pack_bursts_into_cards_that_can_be_turned_by_hand_or_all_at_once(open_page, new_player):
    page = await open_page("/#/shop", login=await new_player(), motion="no-preference")
    await expect(button(page, "Open a pack")).to_be_enabled()
    await page.clock.install(time=0)
    await page.clock.pause_at(60)
    await button(page, "Open a pack").click()
    await expect(page.locator(".opening-pack")).to_be_visible()
    await page.clock.run_for(1400)
    await expect(page.get_by_role("button", name="face down")).to_have_count(5)

    await page.get_by_role("button", name="face down").last.click()
    await expect(page.locator(".opening-card.turned")).to_have_count(1)
    await button(page, "Reveal all").click()
    await expect(page.locator(".opening-card.turned")).to_have_count(5)


async def test_a_slip_costs_nothing_and_the_counts_are_true(open_page, new_player, bus):
    login = await new_player()
    album, wallet = (stream_of(login.account.actor, kind) for kind in ("album", "wallet"))
    assert (await bus.send(wallet, {"type": "grant_runes", "amount": 90_000, "reason": "a test"})).ok
    page = await open_page("/#/shop", login=login)
    await expect(page.get_by_text("A whole deck of 24 cards")).to_be_visible()
    await check_screen(page, "shop")
    await button(page, "Take the starter pack").click()
    await expect(page.locator(".opening-text")).to_contain_text("24 cards, 17 of them new")
    await check_screen(page, "pack")
    await slip(button(page, "Done"), touch=True)
    await page.locator(".pity").first.hover()
    await expect(page.get_by_role("tooltip")).to_contain_text("One is certain within 81 more cards")

    delivered = expect(page.get_by_text("You have 1.")).to_be_visible
    await slip(page.get_by_role("button", name="Buy 1", exact=True).first, 300, between=delivered)
    await slip(button(page, "Open 10"), between=expect(page.get_by_role("alertdialog")).to_be_visible)
    await expect(page.get_by_role("alertdialog")).to_contain_text("50,000 of your 99,800 runes")
    await check_screen(page, "ask-first")
    await button(page, "Back").click()

    for card in (VAGABOND, STONESWORD_KEY, STONESWORD_KEY, MARGIT):
        assert (await bus.send(album, {"type": "grant_cards", "card": card, "reason": "a test"})).ok
    await page.get_by_role("link", name="Album").click()
    await expect(page.get_by_text("19 of 138 cards found")).to_be_visible()
    await slip(
        button(page, "Stonesword Key"), between=expect(page.locator('[data-key="sell"]')).to_be_visible
    )
    await expect(page.get_by_role("dialog")).to_contain_text("No star would change what Stonesword Key does.")
    await expect(page.locator('[data-key="star"]')).to_have_count(0)
    await page.keyboard.press("Escape")

    await button(page, "Vagabond, ").click()
    await expect(page.get_by_role("dialog")).to_contain_text("HP 522 → 548")
    await check_screen(page, "workbench")
    await button(page, "Star up").click()
    await expect(page.get_by_role("dialog")).to_contain_text("HP 548 → 558")
    await slip(button(page, "Upgrade"), between=expect(page.get_by_text("Level 1 of 10")).to_be_visible)
    await expect(page.locator(".workbench-face .tcg-stat").first).to_contain_text("558")
    await page.keyboard.press("Escape")
    await expect(button(page, "Vagabond, ")).to_contain_text("558")
    await check_screen(page, "album")

    await button(page, "Margit").click()
    await page.locator('[data-key="sell"]').click()
    await expect(page.get_by_role("alertdialog")).to_contain_text(
        "This card is epic. You will have none left."
    )
    await button(page, "Sell for").click()
    await expect(page.locator(".workbench-news")).to_contain_text("Sold 1")
    spent = [e["type"] for record in await bus.read(album) for e in record.events if "price" in e]
    assert spent == ["materials_requested", "upgrade_requested", "cards_sold"]


async def test_a_look_at_the_wallet_makes_no_stream_and_its_first_entry_shows(open_page, new_player, bus):
    login = await new_player()
    wallet, page = stream_of(login.account.actor, "wallet"), await open_page("/#/wallet", login=login)
    rows = page.locator("tbody tr")
    await expect(rows).to_have_text(["Starting runes+10,00010,000"])
    record = await bus.send(wallet, {"type": "grant_runes", "amount": 5, "reason": "Hello"})
    assert record.version == 1
    await expect(rows).to_contain_text(["Hello", "Starting runes"])
    await expect(rows).to_have_count(2)
