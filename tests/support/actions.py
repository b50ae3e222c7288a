"""Operators' actions as people do them: over HTTP, and in the console."""

import secrets
from urllib.parse import urljoin

from playwright.async_api import expect

from runebus.gateway.accounts.directory import Directory
from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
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
    page = await open_page(f"{site.url}/console/#/{address}")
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
    token = await page.evaluate("JSON.parse(sessionStorage['runebus.console.login']).token")
    answer = await page.request.get(
        urljoin(page.url, "../v1/operator/log"),
        params={"words": reason, "by": page.operator},
        headers={"authorization": f"Bearer {token}"},
    )
    assert [(each["status"], each["reason"]) for each in (await answer.json())["entries"]] == [
        ("done", reason)
    ]
    return reason


async def check_audit(site, *subjects):
    """`audit` finds nothing about these players or streams. Other tests plant faults in the shared store."""
    deployment, tokens = find_deployment(), [each.rpartition(".")[2] for each in subjects]
    async with connect(site.redis) as redis:
        report = await audit(redis, deployment.deciders, checks=[check() for check in deployment.checks])
    assert report.redecided
    assert [each for each in report.differences if any(token in str(each) for token in tokens)] == []
