"""Operators' actions as people do them: over HTTP, and in the console."""

import secrets

from playwright.async_api import expect

from runebus.gateway.accounts.directory import Directory
from runebus.store.connection import connect
from tests.support.browser import PASSWORD, button
from tests.support.gateway import bearer


async def act(http, login, name, subject="", /, *, reason="a test", id=None, **fields):
    """The response."""
    body = {"id": id or secrets.token_hex(6), "subject": subject, "reason": reason, "fields": fields}
    return await http.post(f"/v1/operator/actions/{name}", json=body, headers=bearer(login))


async def logged(http, login, **filters):
    return (await http.get("/v1/operator/log", params=filters, headers=bearer(login))).json()["entries"]


async def open_console(open_page, site, role="operator", address=""):
    """A new member of staff's page. Their name is its `operator`."""
    name = f"{role} {secrets.token_hex(3)}"
    async with connect(site.redis) as redis:
        await Directory(redis).create(name, PASSWORD, role)
    page = await open_page(f"/console/#/{address}")
    await page.get_by_label("Name").fill(name)
    await page.get_by_label("Password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(button(page, "Log out")).to_be_visible()
    page.operator = name
    return page


async def fill_action(page, title, fields=None, *, within=None):
    """Opens an action's dialog, and fills in `fields` by their labels. A menu takes an option's label."""
    await button(within or page, title).click()
    dialog = page.get_by_role("dialog", name=title)
    for label, value in (fields or {}).items():
        control = dialog.get_by_role("group").get_by_label(label).first
        match await control.evaluate("control => control.type"):
            case "select-one":
                await control.select_option(label=value)
            case "checkbox":
                await control.set_checked(value)
            case "file":
                await control.set_input_files(value)
            case _:
                await control.fill(str(value))
    return dialog


async def do_action(page, title, fields=None, *, will, did, within=None):
    """Does an action with a double click, and returns its reason, which is its own.

    The preview must hold `will` and the result `did`, and the log must then have it once, with who and why.
    """
    dialog, reason = await fill_action(page, title, fields, within=within), f"ticket {secrets.token_hex(4)}"
    await dialog.get_by_label("Reason").fill(reason)
    await expect(button(dialog, title)).to_be_enabled()
    await expect(dialog.get_by_role("status")).to_contain_text(will)
    await button(dialog, title).dblclick()
    await expect(page.locator(".console-notices")).to_contain_text(did)
    await button(page, "Dismiss").press("Enter")
    address = page.url
    await page.goto(f"/console/#/log?words={reason}")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Operators' actions")
    await expect(page.get_by_role("row").filter(has_text=reason)).to_contain_text([page.operator])
    await expect(page.get_by_role("row").filter(has_text=reason)).to_contain_text(did)
    await page.goto(address)
    return reason
