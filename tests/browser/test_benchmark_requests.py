"""The benchmark of real play must ask for just what the pages do. If this fails, change its pages.py."""

import json
import re
from collections import Counter
from typing import get_args
from urllib.parse import parse_qs, urlsplit

import msgspec
import pytest
import pytest_asyncio
from playwright.async_api import expect

from runebus_contracts.gateway import VERSIONS_IN_INTRO, Part
from tests.support.browser import ask_for_match, button
from tests.support.waiting import eventually
from tools.benchmarks.real_play import pages
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.playing import script_for

# They differ between any two clients.
OWN_FIELDS = ("id", "subscription", "token")


def http_request(method, path, query):
    return json.dumps([method, path, query], sort_keys=True)


def socket_message(message):
    return json.dumps(
        {name: value for name, value in message.items() if name not in OWN_FIELDS}, sort_keys=True
    )


class RecordedBrowser(Browser):
    def __init__(self, url):
        super().__init__(url, Counter())
        self.made = []

    async def request(self, method, path, body=None, **query):
        lists = {name: value if isinstance(value, list) else [str(value)] for name, value in query.items()}
        self.made.append(http_request(method, path, lists))
        return await super().request(method, path, body, **query)

    def post(self, message):
        self.made.append(socket_message(message))
        super().post(message)


def recorded(page):
    made = []

    def on_request(request):
        if (url := urlsplit(request.url)).path.startswith("/v1/"):
            made.append(http_request(request.method, url.path, parse_qs(url.query)))

    def on_frame(text):
        if (message := json.loads(text))["type"] not in ("ping", "unsubscribe"):
            made.append(socket_message(message))

    page.on("request", on_request)
    page.on("websocket", lambda socket: socket.on("framesent", on_frame))
    return made


@pytest_asyncio.fixture(loop_scope="session")
async def load(site):
    browser = RecordedBrowser(site.url)
    yield browser
    browser.close()


@pytest.mark.long
async def test_the_benchmark_makes_the_requests_of_the_real_pages(open_page, new_player, bus, load):
    creation, moves = script_for(0, [(await new_player()).account for _ in range(2)])
    stream = "match.0.benchmarked"
    assert (await bus.send(stream, msgspec.structs.replace(creation, rated=True), actor="operator.test")).ok
    for seat, command, _ in moves[: VERSIONS_IN_INTRO + 5]:
        assert (await bus.send(stream, command, actor=creation.seats[seat])).ok

    # Both are spectators of that match, so the lobby has names to ask for.
    page = await open_page("/#/account", login=(login := await new_player()))
    await expect(page.get_by_role("heading").first).to_be_visible()
    real = recorded(page)
    load.login = msgspec.to_builtins(await new_player())

    async def both_open(path, by_load, shown):
        await page.goto(path)
        await by_load
        await expect(shown).to_be_visible()
        await eventually(lambda: len(real) >= len(load.made))
        assert sorted(real) == sorted(load.made)
        real.clear()
        load.made.clear()

    async def arrive_in_lobby():
        await pages.arrive(load)
        await pages.open_lobby(load)

    await both_open("/#/lobby", arrive_in_lobby(), page.get_by_text("Watch", exact=True).first)
    await both_open(f"/#/match/{stream}", pages.open_match(load, stream), page.locator("[data-version]"))
    await both_open("/#/shop", pages.open_shop(load), button(page, "Take the starter pack"))

    def has_asked(command):
        return socket_message({"type": "send", "stream": "profile", "command": command}) in real

    await page.goto("/#/lobby")
    await button(page.get_by_role("article", name="ElementarClash"), "Play against a bot").click()
    await expect(page).to_have_url(re.compile("#/match/"))
    assert has_asked(pages.PLAY_BOT), real
    await page.goto("/#/lobby")
    await ask_for_match(page, "ElementarClash", "Casual match", "Find a match")
    await expect(page.get_by_role("dialog")).to_be_hidden()
    # Or another test's player would be paired with this one.
    actor = login.account.actor
    await bus.send(actor.replace("player", "profile", 1), {"type": "cancel_ticket"}, actor=actor)
    await eventually(lambda: any("join_queue" in each for each in real))
    assert has_asked(pages.JOIN_QUEUE), real
    await bus.send(stream, {"type": "abort_match", "reason": "the test is over"}, actor="operator.test")


def test_the_worst_reads_ask_for_every_part():
    assert set(pages.EVERY_PART) == set(get_args(Part))
