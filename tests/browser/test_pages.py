import re

import httpx
import pytest
from playwright.async_api import Error, expect

from runebus.web import WEB
from tests.support.node import npm_modules, run_node
from tests.support.waiting import eventually


def test_every_script_passes_the_type_check():
    assert run_node(npm_modules() / "typescript/bin/tsc", "--project", WEB) == ""


def test_pages_come_with_a_strict_policy(site):
    for path in ("/", "/ui/rune.svg"):
        policy = httpx.get(site.url + path).raise_for_status().headers["content-security-policy"]
        assert re.match(r"default-src 'none'; script-src 'self' 'sha256-\S+'; style-src 'self';", policy)
        assert "unsafe" not in policy


async def test_a_page_that_does_not_exist_says_so(open_page, new_player):
    page = await open_page("/#/nowhere", login=await new_player())
    await expect(page.get_by_role("alert")).to_contain_text("no such page")


async def test_no_script_can_turn_a_string_into_markup(open_page):
    page = await open_page("/#/account")
    with pytest.raises(Error, match="TrustedHTML"):
        await page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    assert "TrustedHTML" in (await eventually(lambda: page.errors)).pop()
