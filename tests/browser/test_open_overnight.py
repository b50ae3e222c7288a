"""A page that stays open while the day and the banner end, on a gateway whose clock can be moved."""

import pytest_asyncio
from playwright.async_api import expect

from runebus.gateway import clock
from runebus.store.connection import connect
from runebus_contracts.players import stream_of
from tests.support.gateway import gateway_on, listening

MINUTE_MS, DAY_MS = 60_000, 86_400_000


@pytest_asyncio.fixture(loop_scope="session")
async def night(site, open_page, monkeypatch):
    """`night.set(ms)` sets the gateway's clock, and `night.url` is the gateway's."""
    real = clock._own_ms

    class Night:
        def set(self, at):
            lead = at - real()
            monkeypatch.setattr(clock, "_own_ms", lambda: real() + lead)

    async def own_time(*_):
        return clock._own_ms()

    monkeypatch.setattr(clock, "partition_time", own_time)
    async with (
        connect(site.redis) as redis,
        gateway_on(site.redis, redis) as gateway,
        listening(gateway) as Night.url,
    ):
        yield Night()


async def test_a_request_that_is_under_way_when_the_device_sleeps_is_made_again(open_page, new_player, bus):
    login = await new_player()
    assert (await bus.send(stream_of(login.account.actor, "wallet"), {"type": "open_wallet"})).ok
    page = await open_page("/#/lobby", login=login)
    await page.clock.install()
    await page.goto("/#/wallet")
    await expect(page.get_by_role("cell", name="Starting runes")).to_be_visible()
    await page.route(asked := "**/v1/streams/wallet/updates?*", lambda route: None, times=1)
    async with page.expect_request(asked):
        await page.reload()
    async with page.expect_response(asked):
        await page.clock.fast_forward(10 * MINUTE_MS)
    await expect(page.get_by_role("cell", name="Starting runes")).to_be_visible()


async def test_the_claim_the_loot_limit_and_the_banners_follow_the_clock(night, open_page, bus):
    page = await open_page(f"{night.url}/#/wallet")
    await expect(page.locator(".wallet-balance")).to_be_visible()
    login = await page.evaluate("JSON.parse(localStorage['runebus.login'])")
    wallet = stream_of(login["account"]["actor"], "wallet")
    fine = {
        "type": "correct_runes",
        "direction": "debit",
        "amount": 10**5,
        "reason": "a test",
        "partial": True,
    }
    for command in (
        {"type": "credit_loot", "amount": 300, "cause": "a-test"},
        fine,
        {"type": "claim_daily"},
        fine,
    ):
        assert (await bus.send(wallet, command)).ok
    answer = await page.request.get(f"{night.url}/v1/odds")
    banner = (await answer.json())["banners"][1]
    today_ends = ((await bus.read(wallet))[-1].at // DAY_MS + 1) * DAY_MS
    await page.clock.install()

    async def open_shortly_before(at, path):
        night.set(at - 10 * MINUTE_MS)
        await page.goto("about:blank")
        await page.goto(f"{night.url}/#/{path}")

    async def sleep_until(at):
        night.set(at + 1)
        await page.clock.fast_forward(10 * MINUTE_MS)

    await open_shortly_before(today_ends, "wallet")
    summary = page.locator(".wallet-summary")
    await expect(summary).to_contain_text("Loot left today9,700")
    await expect(summary).not_to_contain_text("Top up")
    await sleep_until(today_ends)
    await expect(summary).to_contain_text("Loot left today10,000You are running low. Top up with 1,000 runes")

    await open_shortly_before(banner["closes_at"], "shop")
    limited = page.locator(".banner.limited")
    await expect(limited).to_have_attribute("aria-label", banner["name"])
    await expect(limited).to_contain_text(" minutes")
    await limited.get_by_role("button", name="Odds").click()
    await sleep_until(banner["closes_at"])
    await expect(limited).not_to_have_attribute("aria-label", banner["name"])
    await expect(limited).to_contain_text("Ends in 13 days")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await page.goto("about:blank")
