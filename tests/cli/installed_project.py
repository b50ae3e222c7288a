"""A studio's first hour, beside an installed wheel: `runebus new`, one install, and `runebus up`."""

import asyncio
import os
import re
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests.support.browser import FLAGS, button, find_chromium, needing_browser
from tests.support.waiting import PATIENCE_SECONDS

OURS = re.compile(
    r"rune|elementar|army|tcg|elden|tarnished|warlord|battle|duel|arena|\bshop|album|deck|wallet",
    re.IGNORECASE,
)


@asynccontextmanager
async def chromium_page():
    async with async_playwright() as playwright:
        with needing_browser():
            path = find_chromium(playwright)
        async with await playwright.chromium.launch(executable_path=path, args=FLAGS) as chromium:
            page = await chromium.new_page()
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            expect.set_options(timeout=PATIENCE_SECONDS * 1000)
            yield page


@asynccontextmanager
async def reloading(program, project):
    """Gives `until(text)`, which reads the server's output up to the next line that has the text."""
    pipe = asyncio.subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        program, "up", "--reload", "--port", "0", cwd=project, stdout=pipe, stderr=asyncio.subprocess.STDOUT
    )

    async def until(text):
        seen = ""
        async with asyncio.timeout(4 * PATIENCE_SECONDS):
            while text not in (line := (await server.stdout.readline()).decode()):
                assert line, seen
                seen += line
        return line

    try:
        yield until
    finally:
        server.terminate()
        await server.communicate()
    assert server.returncode == 0


async def check_screen(page, heading):
    """Its words, its title and its pictures' addresses."""
    await expect(page.get_by_role("heading", name=heading).first).to_be_visible()
    assert (await page.title()).endswith(("· Lucky Roll", "Lucky Roll console"))
    pictures = await page.evaluate(
        "[...document.querySelectorAll('img, [rel=icon]')].map(e => e.src ?? e.href)"
    )
    assert {picture.partition("/ui/")[2] for picture in pictures} == {"site/logo.svg"}
    assert OURS.findall(await page.inner_text("body")) == []
    if folder := os.environ.get("SCREENSHOTS"):
        await page.screenshot(path=f"{folder}/{re.sub(r'[^A-Za-z]', '', str(heading))}.png")


async def play_to_the_end(page):
    roll, bank, again = button(page, "Roll"), button(page, "Bank"), button(page, "Rematch")
    for _ in range(2_000):
        await expect(again.or_(roll.and_(page.locator("[aria-disabled=false]")))).to_be_visible()
        if await again.is_visible():
            return
        # In one step, since the match may end between a look and a click.
        await bank.evaluate("bank => (bank.ariaDisabled === 'true' ? bank.previousSibling : bank).click()")
        await asyncio.sleep(0.05)
    raise AssertionError("the match never ends")


async def check_project(program, project):
    """`project` is what `runebus new "Lucky Roll"` wrote, installed."""
    package = project / "src/lucky_roll"
    (terms := package / "content/terms.toml").write_text(terms.read_text().replace("30", "12"))
    async with reloading(program, project) as until, chromium_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("response", lambda answer: answer.status >= 400 and errors.append(answer.url))
        url = re.search(r"http=(\S+)", await until("ready services="))[1]
        await page.goto(url)
        await check_screen(page, "How far will you push your luck?")
        await expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
            ["Lobby", "Ladder", "Tournaments", "About"]
        )
        await button(page.get_by_role("article", name="Lucky Roll"), "Play against a bot").click()
        await check_screen(page, "Pot:")

        rules = (package / "rules.py").read_text()
        (package / "rules.py").write_text(rules + "def broken(:\n")
        assert "rules.py" in await until("SyntaxError")
        await until("will start again at the next change")
        (package / "rules.py").write_text(rules)
        assert url in await until("ready services=")
        await expect(page.get_by_text("Reconnecting…")).to_be_hidden()
        await play_to_the_end(page)
        await check_screen(page, re.compile("Victory|Defeat"))

        for path, heading in (
            ("#/ladder", "Achievements"),
            ("#/pages/about", "About"),
            ("#/rules/lucky-roll", "A turn"),
            ("#/account", "Create account"),
        ):
            await page.goto(f"{url}/{path}")
            await check_screen(page, heading)
        await page.goto(f"{url}/#/shop")
        await check_screen(page, "This page can't be shown")
        assert errors == []
