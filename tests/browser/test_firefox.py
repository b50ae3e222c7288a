"""A real Firefox plays, straight to the gateway and through nginx. Screenshots go in the test's folder."""

from contextlib import nullcontext

import pytest
import pytest_asyncio

from tests.support.browser import needing_browser
from tests.support.firefox import find_firefox, open_firefox
from tests.support.proxy import nginx
from tests.support.waiting import eventually


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def firefox(tmp_path_factory):
    with needing_browser():
        path = find_firefox()
    async with open_firefox(path, tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


@pytest.mark.parametrize("is_proxied", [False, True], ids=["directly", "behind nginx at a sub-path"])
async def test_firefox_plays_a_match_against_a_bot(firefox, site, tmp_path, is_proxied):
    with nginx(site.url, tmp_path) if is_proxied else nullcontext(site.url) as url:
        async with firefox.visiting(url):
            await firefox.find("article", "Lowball")
            await eventually(lambda: firefox.has_fetched(f"{url}/ui/cover.svg"))
            await firefox.screenshot(tmp_path / "lobby.png")
            await firefox.click("[aria-label=Lowball] button", "Play against a bot")
            for round in range(1, 6):
                await firefox.find("[aria-label='The table']", f'"round": {round}')
                await firefox.click(".generic-moves button", f"Number {round}")
            await firefox.find("[aria-label=Result]", "Decided by score")
            await firefox.find("[role=log]", "v Random bot")

            await firefox.click("[aria-label=Result] a", "New game")
            await firefox.click("[aria-label=ElementarClash] button", "Play against a bot")
            await firefox.click("[role=gridcell][aria-selected=true]")
            await firefox.click("[role=gridcell][aria-label*='move here']")
            await firefox.find("[role=log]", "moves from")
            await firefox.click("button", "End turn")
            await firefox.find(".ec-heading", "Your turnRound 2")
            await firefox.screenshot(tmp_path / "match.png")

    assert firefox.errors == []
    fetched = {each: status for each, status in firefox.answers.items() if each.startswith("http")}
    assert fetched[f"{url}/v1/guests"] == 201
    assert {
        each: status for each, status in fetched.items() if status >= 400 or not each.startswith(url)
    } == {}
