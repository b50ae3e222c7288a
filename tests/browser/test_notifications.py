import json
import secrets

from playwright.async_api import expect

from runebus_contracts import bundles, social
from runebus_contracts.notifications import Notice, notify
from runebus_contracts.players import stream_of
from tests.support.actions import do_action, open_console
from tests.support.browser import button
from tests.support.receiver import OK, answer, receiving
from tests.support.screens import check_screen
from tests.support.waiting import eventually

MARKUP = "<img src=x> {sender} calls you."


async def send(bus, sending):
    assert (await bus.send(sending.stream, sending.command, actor=sending.actor or "service.test")).ok


async def test_a_player_finds_what_happened_while_they_were_away_and_hears_of_more_live(
    open_page, new_player, bus
):
    login, name = await new_player(f"Annabel Longname {secrets.token_hex(2)}"), f"Bob {secrets.token_hex(2)}"
    ann, bob = login.account.actor, (await new_player(name)).account.actor
    await bus.send(stream_of(bob, "social"), social.AddFriend(ann), actor=bob)
    await send(bus, bundles.give(ann, bundles.Bundle({"runes": 250}), "test:gift", "gift"))
    page = await open_page("/#/ladder", login=login, width=390)
    await expect(page.get_by_role("link", name="Notifications, 2 unread")).to_be_visible()
    await send(bus, notify(ann, Notice("clan", MARKUP, "wallet", sender=bob)))
    await expect(page.locator("#toasts")).to_contain_text(words := MARKUP.replace("{sender}", name))

    navigation = page.get_by_role("navigation", name="Main")
    await navigation.get_by_text("More").click()
    await expect(navigation.get_by_role("link", name="Wallet")).to_be_in_viewport(ratio=1)
    await page.keyboard.press("Escape")
    await expect(navigation.get_by_role("link", name="Wallet")).to_be_hidden()
    await check_screen(page, "bell", in_sight=["#account", ".inbox-bell", "#navigation > :last-child"])

    await page.get_by_role("link", name="Notifications, 3 unread").click()
    await expect(page.locator(".inbox .new")).to_have_count(3)
    await expect(page.locator(".inbox")).to_contain_text("250")
    await expect(page.get_by_role("link", name="Notifications", exact=True)).to_be_visible()
    await check_screen(page, "notifications")
    await button(page, "Dismiss: You got a gift.").click()
    await expect(page.locator(".inbox > ul > li")).to_have_count(2)
    await page.get_by_role("link", name=words).click()
    await expect(navigation.locator("summary.current")).to_be_visible()


async def test_an_operator_adds_a_webhook_redelivers_what_failed_and_removes_it(
    open_page, new_player, bus, site
):
    page = await open_console(open_page, site, address="webhooks")
    async with receiving() as receiver:
        # It asks for a long wait, so that only the redelivery can bring the message.
        receiver.reply = answer(503, "retry-after: 600")
        fields = {"URL": receiver.url, "Events": "notification_added"}
        async with page.expect_download() as download:
            await do_action(page, "Add a webhook", fields, will="from now on", did=f"tells {receiver.host}")
        secret = json.loads((await (await download.value).path()).read_text())["secret"]
        await send(bus, notify((await new_player()).account.actor, Notice("clan", "Come back.")))

        async def shows_failing():
            await page.reload()
            await expect(page.get_by_role("link", name=receiver.url)).to_be_visible()
            return await page.get_by_text("Failing").count()

        await eventually(lambda: receiver.requests)
        await eventually(shows_failing)
        await check_screen(page, "webhooks")
        await page.get_by_role("link", name=receiver.url).click()
        await expect(page.get_by_text("answered 503 Service Unavailable")).to_be_visible()
        await check_screen(page, "webhook")

        receiver.reply = OK
        await do_action(page, "Redeliver", will="1 message that failed", did="is being sent 1 message")
        assert receiver.requests[0].headers["webhook-id"] in await receiver.messages(secret, 1)
        await do_action(page, "Change the secret", will="a new secret", did="has a new secret")
        await do_action(page, "Remove the webhook", will="nothing more", did="is removed")
        await expect(page.get_by_text("There is no webhook.")).to_be_visible()
