"""Buying, equipping and selling items, and seeing them at the table."""

import re

from playwright.async_api import expect

from runebus_contracts import bundles
from runebus_contracts.matchmaking import PlayBot
from runebus_contracts.players import stream_of
from tests.support.browser import button
from tests.support.screens import check_screen
from tests.support.waiting import eventually


def card(page, name):
    return page.get_by_role("article", name=name)


async def test_a_player_buys_equips_and_sells_and_their_table_shows_it(bus, open_page, new_player):
    login = await new_player("Ilse")
    actor, profile = login.account.actor, stream_of(login.account.actor, "profile")
    page = await open_page("/#/items", login=login)
    await page.get_by_role("link", name="See the offers").click()
    await expect(card(page, "Welcome Bundle")).to_contain_text("2 Limgrave packs")
    assert await bus.read(stream_of(actor, "inventory")) == []

    ember = card(page, "Ember Nameplate")
    await ember.get_by_role("button", name="Buy for").click()
    await expect(page.get_by_role("alertdialog")).to_contain_text("You get Ember Nameplate for")
    await button(page.get_by_role("alertdialog"), "Buy").click()
    await expect(ember).to_contain_text("You own Ember Nameplate already.")
    await expect(card(page, "Caelid Playmat")).to_contain_text(re.compile(r"You need another [\d,]+ runes"))
    await check_screen(page, "items-offers")
    await button(ember, "Equip").click()
    await expect(ember).to_contain_text("Equipped")

    await page.get_by_role("link", name="Yours").click()
    await expect(button(ember, "Take off")).to_be_visible()
    items = {"plate_ember": 1, "mat_caelid": 1, "golden_rune": 3, "old_hat": 1}
    gift = bundles.give(actor, bundles.Bundle(items=items), "test", "gift")
    await bus.send(gift.stream, gift.command, actor=gift.actor, id=gift.id)
    await expect(card(page, "Old hat")).to_contain_text("It has been withdrawn")
    await button(card(page, "Caelid Playmat"), "Equip").click()
    await expect(card(page, "Caelid Playmat")).to_contain_text("Equipped")
    await check_screen(page, "items-owned")
    await ember.get_by_role("button", name="Sell a spare").click()
    await button(page.get_by_role("alertdialog"), "Sell").click()
    await expect(ember).not_to_contain_text("spare")

    async def events(type):
        return [
            event for record in await bus.read(profile) for event in record.events if event["type"] == type
        ]

    async def are_both_noted():
        return len(await events("equipment_noted")) == 2

    await eventually(are_both_noted)
    assert (await bus.send(profile, PlayBot("tcg"), actor=actor)).ok
    (matched,) = await eventually(lambda: events("ticket_matched"))
    await page.goto(f"/#/match/{matched['match']}")
    plate = page.locator(".match-seat", has_text="Ilse")
    await expect(plate).to_have_css("background-image", re.compile(r"rgb\(122, 29, 18\)"))
    await expect(page.locator(".duel-side.near .duel-field")).to_have_css(
        "background-image", re.compile(r"rgb\(61, 16, 16\)")
    )
    await expect(page.locator(".duel-side.far .duel-field")).to_have_css("background-image", "none")
    await check_screen(page, "items-at-the-table")

    await page.goto("/#/shop")
    await expect(card(page, "Tide Nameplate")).to_be_visible()
    await check_screen(page, "items-in-the-shop")
