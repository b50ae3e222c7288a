import time

import pytest_asyncio
from msgspec.json import encode
from playwright.async_api import expect

from runebus.bus.content.store import ContentStore
from runebus.store.connection import connect
from runebus_contracts import keys, social
from runebus_contracts import leaderboards as m
from runebus_contracts.players import stream_of
from tests.browser.test_friends import region
from tests.leaderboards.arena import ADA, REWARDS, content_of, time_of
from tests.support.browser import button
from tests.support.screens import check_screen
from tests.support.waiting import eventually

DAY_MS = 86_400_000
NAME = "<b>Big</b> spenders"


@pytest_asyncio.fixture(loop_scope="session")
async def starts(site):
    """Of the army's first season, which has ended. The other tests get the bundled content back."""
    starts = int(time.time()) * 1000 - 8 * DAY_MS
    schedule = f'starts = {time_of(starts)}\nevery = "week"\n{REWARDS}'
    board = f'name = "{NAME}"\ntext = "Spend runes."\nkind = "wallet"\nevent = "runes_debited"\nscore = "sum"'
    content = content_of(
        seasons=f"[army]\n{schedule}\nreset = {{ above = 300, keep_percent = 50 }}",
        boards=f"[spent]\n{board}\nwhere = {{ purpose = 'none' }}\n{schedule}",
    )
    async with connect(site.redis) as redis:
        await redis.hset(keys.CURRENT_CONTENT, m.SERVICE, await ContentStore(redis, {}).put(encode(content)))
        yield starts
        await redis.hdel(keys.CURRENT_CONTENT, m.SERVICE)


async def test_a_player_reads_the_season_a_past_one_their_friends_and_another_board(
    open_page, new_player, bus, starts, site
):
    logins = [await new_player(name) for name in ("Board Ann", "Board Bob")]
    ann, bob = (each.account.actor for each in logins)
    for player, other in ((ann, bob), (bob, ann)):
        await bus.send(stream_of(player, "social"), social.AddFriend(other), actor=player)
    crowd = {f"player.0.crowd{number:04}": 100 + number for number in range(30)}
    past, present = (m.period_stream("spent", at) for at in (starts, starts + 7 * DAY_MS))
    for stream, at, scores in (
        (past, starts, {ann: 9}),
        (present, starts + 7 * DAY_MS, {**crowd, ann: 5, bob: 500}),
    ):
        assert (await bus.send(stream, m.AddScores("test", at, scores), actor=ADA)).ok
    async with connect(site.redis) as redis:
        await eventually(lambda: redis.exists(m.ranks_key(present)))

    page = await open_page("/#/ladder/army", login=logins[0])
    for words in ("It ends on", "up to 300, and 50% of the rest", "Ranks 2 to 37 runes"):
        await expect(region(page, "Season 2")).to_contain_text(words)
    await check_screen(page, "season")

    await page.get_by_role("link", name="Other leaderboards").click()
    await expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    board = region(page, "Leaderboard")
    await expect(board).to_contain_text("You are ranked 32 of 32.")
    await expect(board.get_by_role("row", name="Board Ann")).to_have_count(0)
    await button(board, "Around me").click()
    await expect(board.get_by_role("row", name="Board Ann")).to_have_text("32Board Ann You5")
    await button(board, "My friends").click()
    await expect(board.get_by_role("row")).to_have_text(
        ["RankPlayerScore", "1Board Bob 500", "32Board Ann You5"]
    )
    await check_screen(page, "boards")
    await board.get_by_label("Period").select_option(index=1)
    await expect(board).to_contain_text("You were ranked 1 of 1.")
    await expect(page.get_by_role("main")).to_contain_text("The ranks are final.")
