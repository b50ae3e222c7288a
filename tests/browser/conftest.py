"""One Chromium and one `runebus up` for all browser tests, which are async and use Playwright's async API.

The sync API would leave an event loop running under every later test of the suite.
"""

import inspect
import os

import pytest
import pytest_asyncio
from msgspec.json import encode
from playwright.async_api import async_playwright, expect

from runebus.client import BusClient
from runebus.client.gateway import GatewayClient
from runebus.store.embedded.server import embedded_server
from tests.support.browser import FLAGS, INSTALL_SECONDS, PASSWORD, find_chromium, needing_browser
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT
from tests.support.waiting import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(obj):
    """The browser belongs to the session's event loop, so each test here runs in that one."""
    if inspect.iscoroutinefunction(obj) and obj.__name__.startswith("test_"):
        pytest.mark.asyncio(loop_scope="session")(obj)
        # Whichever comes first may have to install the browser.
        pytest.mark.timeout(INSTALL_SECONDS)(obj)
    return (yield)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    async with async_playwright() as playwright:
        with needing_browser():
            path = find_chromium(playwright)
        async with await playwright.chromium.launch(executable_path=path, args=FLAGS) as chromium:
            yield chromium


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """`runebus up` with the example game installed. It has `.url`, and `.redis` for the store's URL."""
    plugins = tmp_path_factory.mktemp("plugins")
    (package := plugins / "lowball-0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: lowball\nVersion: 0\n")
    (package / "entry_points.txt").write_text(
        "[runebus.games]\nlowball = lowball:GAME\nrelay = tests.support.relay:GAME\n"
        "heap = tests.support.taught:GAME\n"
    )
    path = os.pathsep.join(map(str, (plugins, ROOT / "examples/lowball", ROOT)))
    with (
        embedded_server(tmp_path_factory.mktemp("site")) as redis,
        gateway_process(redis, command=["up"], env={**os.environ, "PYTHONPATH": path}) as up,
    ):
        up.redis = redis
        yield up


@pytest_asyncio.fixture(loop_scope="session")
async def bus(site):
    async with BusClient(site.redis) as client:
        yield client


@pytest_asyncio.fixture(loop_scope="session")
async def open_page(browser, site):
    """`await open_page("/#/shop")` is a new person's browser. Any console error fails the test.

    With `login`, it is that player's. A test that causes an error on purpose
    takes it out of `page.errors`.
    """
    pages = []

    async def open_(path="/", *, login=None, width=1280, height=800, motion="reduce"):
        kept = [{"name": "runebus.login", "value": encode(login).decode()}]
        context = await browser.new_context(
            base_url=site.url,
            ignore_https_errors=True,
            viewport={"width": width, "height": height},
            reduced_motion=motion,
            storage_state=login and {"origins": [{"origin": site.url, "localStorage": kept}]},
        )
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        await context.add_init_script(path=ROOT / "tests/browser/keyboard_guard.js")
        pages.append(page := await context.new_page())
        page.errors = []
        page.on(
            "console",
            lambda line: line.type == "error" and page.errors.append(f"{line.text} {line.location}"),
        )
        page.on("pageerror", lambda error: page.errors.append(error.stack or error.message))
        await page.goto(path)
        return page

    yield open_
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        await page.context.close()
    assert not errors


@pytest.fixture
def new_player(site):
    """`await new_player()` is a guest's login, and with a name it is an account's, with PASSWORD."""

    async def join(name=None):
        async with GatewayClient(site.url) as client:
            return await (client.register(name, PASSWORD) if name else client.join_as_guest())

    return join
