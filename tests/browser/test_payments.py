from playwright.async_api import expect

from runebus_contracts import ledger, payments
from runebus_contracts.players import stream_of
from tests.support.actions import check_audit, do_action, open_console
from tests.support.browser import button
from tests.support.screens import check_screen


async def test_a_player_sees_their_payments_and_an_operator_refunds_one(open_page, new_player, site, bus):
    login = await new_player("Paying Pat")
    actor = login.account.actor
    for number in range(11):
        price = (500, "jpy") if number == 9 else (499, "usd")
        status = "paid" if number == 10 else "pending"
        report = payments.ReportPayment(
            "store", f"<b>{actor}-{number}", actor, "runes_large", 1, *price, status
        )
        stream = payments.payment_stream(report.provider, report.transaction)
        assert (await bus.send(stream, report, actor="service.store")).ok
    async for record in bus.follow(stream_of(actor, ledger.KIND)):
        if any(event.get("cause") == stream for event in record.events):
            break
    spend = ledger.CorrectRunes("debit", 10**6, "spent", partial=True)
    assert (await bus.send(stream_of(actor, ledger.KIND), spend, actor="operator.ada")).ok

    console = await open_console(open_page, site, address=f"player?who={actor}")
    row = console.get_by_role("row").filter(has_text=f"<b>{actor}-10")
    await do_action(
        console,
        "Refund",
        {"Amount refunded": 250},
        will="Paying Pat will lose what is left of 27,555 runes, for Chest of Runes",
        did="Already gone: 27,555 runes",
        within=row,
    )
    await expect(row).to_contain_text("Partly refunded")
    await expect(row).to_contain_text("27,555")
    await check_screen(console, "console-payments")

    page = await open_page("/#/items/offers", login=login)
    lines = page.get_by_role("listitem").filter(has_text="Chest of Runes")
    await expect(lines).to_have_count(10)
    await expect(lines.first).to_contain_text("for $4.99")
    await expect(lines.first).to_contain_text("Partly refunded.")
    await expect(lines.nth(1)).to_contain_text("for ¥500")
    await check_screen(page, "own-payments")
    await button(page, "Show earlier payments").click()
    await expect(lines).to_have_count(11)
    await check_audit(site, actor, stream)
