"""The shop of a server with two games' cards and banners of items."""

import asyncio
import json
import os

import pytest
from playwright.async_api import expect

from runebus.client import BusClient
from runebus.store.embedded.server import embedded_server
from runebus_contracts import gacha as m
from runebus_contracts.players import stream_of
from runebus_domain.gacha import CONTENT
from tests.gacha import arcade
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT, runebus
from tests.support.screens import check_screen

# It needs a server of its own.
pytestmark = pytest.mark.long


@pytest.fixture
def site(tmp_path, request):
    shop, flags = getattr(request, "param", (arcade.shop_files(CONTENT.path), ()))
    arcade.write(
        tmp_path,
        {
            "toys-0.dist-info/METADATA": "Name: toys\nVersion: 0\n",
            "toys-0.dist-info/entry_points.txt": "[runebus.games]\ntoys = tests.gacha.arcade:TOYS\n",
            **{f"content/shop/{name}": text for name, text in shop.items()},
            "content/ledger/currencies.toml": arcade.CURRENCIES,
            "content/inventory/items.toml": arcade.ITEMS + arcade.bundled_items(),
        },
    )
    env = {
        **os.environ,
        "PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}",
        "RUNEBUS_CONTENT": str(tmp_path / "content"),
    }
    with (
        embedded_server(tmp_path / "data") as redis,
        gateway_process(redis, *flags, command=["up"], env=env) as up,
    ):
        up.redis, up.env = redis, env
        yield up


def button(page, name):
    return page.get_by_role("button", name=name).first


async def test_a_player_opens_given_packs_buys_items_and_collects_for_two_games(site, open_page, new_player):
    login = await new_player()
    player, page = login.account.actor, await open_page("/#/shop", login=login)
    await expect(page.get_by_role("region", name="Hat Box")).to_contain_text(
        "for 40 Gems. You have 100 Gems."
    )
    async with BusClient(site.redis) as bus:
        for banner in ("hats", "toys"):
            assert (await bus.send(stream_of(player, "album"), m.GrantPacks(banner, 2, "a-gift"))).ok
    await expect(page.get_by_role("link", name="Go to Toys")).to_be_visible()
    await check_screen(page, "shop-packs")
    await button(page, "Open one").click()
    await expect(page.locator(".opening-card.turned")).to_have_count(3)
    await expect(page.get_by_role("dialog")).to_contain_text("The rarest is Top Hat (epic)")
    await check_screen(page, "shop-items-opened")
    await button(page, "Done").click()
    await expect(page.get_by_role("heading", name="Hat Box: 1 unopened pack")).to_be_visible()
    await button(page, "Open a pack · 40 Gems").click()
    await button(page, "Done").click()
    await expect(page.get_by_role("region", name="Hat Box")).to_contain_text("You have 60 Gems.")

    await page.get_by_role("link", name="Go to Toys").click()
    await page.get_by_role("region", name="Toy Chest").get_by_role("button", name="Odds").click()
    await expect(page.get_by_role("row", name="Potion")).to_contain_text("20%")
    await check_screen(page, "shop-mixed-odds")
    await page.keyboard.press("Escape")
    await button(page, "Take the starter pack").click()
    await button(page, "Done").click()
    await page.get_by_role("link", name="Album", exact=True).click()
    await expect(page.locator(".card-tile")).to_have_count(2)
    await check_screen(page, "album-second-game")
    await button(page, "Toy Knight").click()
    await button(page, "Upgrade").click()
    await expect(page.locator(".workbench-news")).to_have_text("It is now level 1.")
    await page.keyboard.press("Escape")
    await page.get_by_role("link", name="Decks", exact=True).click()
    await page.get_by_role("link", name="Copy").click()
    await page.get_by_label("Deck name").fill("mine")
    await button(page, "Save deck").click()
    await expect(page.get_by_role("region", name="mine")).to_contain_text("Ready to play")
    await page.get_by_role("navigation", name="Whose cards").get_by_role("link").first.click()
    await expect(page.get_by_role("link", name="The free starter pack")).to_be_visible()
    await expect(page.get_by_role("region", name="mine")).to_have_count(0)

    listed = await asyncio.to_thread(
        runebus, "deck", "list", player, "--game", "toys", "--json", "--redis", site.redis, env=site.env
    )
    assert [deck["name"] for deck in json.loads(listed.stdout)] == ["starter", "mine"]


@pytest.mark.parametrize("site", [(arcade.items_only_files(), ("--games", "army"))], indirect=True)
async def test_a_game_without_cards_has_a_shop_of_items_and_no_album(site, open_page, new_player):
    page = await open_page("/#/shop", login=await new_player())
    await expect(button(page, "Open a pack · 40 Gems")).to_be_enabled()
    await expect(page.get_by_role("link", name="Album")).to_have_count(0)
    await expect(page.get_by_text("Starter pack")).to_have_count(0)
    await check_screen(page, "shop-items-only")
    await button(page, "Open a pack").click()
    await expect(page.get_by_role("dialog")).to_contain_text("3 items.")
