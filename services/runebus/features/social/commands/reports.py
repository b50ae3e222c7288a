from typing import Annotated

from cyclopts import App, Parameter

from runebus.extension import RunebusError
from runebus.extension.actions import Fields
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    StoreFlags,
    Why,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.social.actions import DISMISS, UPHOLD, Upholding
from runebus.features.social.reports import ReportPage, ReportView, list_reports, read_report
from runebus_contracts import social

GROUP = "Operate"
GONE = "(gone: it has expired, or its author is erased)"

reports = App(help="Review the chat messages that players have reported.")

Id = Annotated[str, Parameter(help="The report's id, such as report.0.5c1f09d2a7be.")]
Names = dict[str, str | None]


@reports.command(name="list")
def list_all(
    *,
    closed: Annotated[bool, Parameter(help="List the closed ones, newest first.")] = False,
    offset: Annotated[int, Parameter(help="How many to pass over.")] = 0,
    limit: Annotated[int, Parameter(help="How many to show.")] = 50,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List the open reports, oldest first."""
    if offset < 0 or limit < 1:
        raise RunebusError("--offset is at least 0, and --limit at least 1")

    async def work(context: CliContext) -> tuple[ReportPage, Names]:
        page = await list_reports(context.store, closed=closed, offset=offset, limit=limit)
        return page, await context.names({each.player for each in page.reports})

    page, names = run(store, work)
    if json:
        say_json(page)
        return
    rows = [
        (
            each.id,
            moment(each.at),
            each.status,
            each.complaint,
            names[each.player] or each.player,
            _brief(each),
        )
        for each in page.reports
    ]
    if rows:
        say_table(("Report", "Filed", "Status", "Complaint", "Author", "Message"), rows)
    say(f"Open reports: {page.open:,}." + (f" For more, give --offset {page.next}." if page.next else ""))


@reports.command
def show(report: Id, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a report with its message, and the few before it."""
    _show(*run(store, lambda context: _read(context, report)), json)


@reports.command
def uphold(
    report: Id,
    /,
    *,
    why: Why,
    silence_hours: Annotated[float, Parameter(help="Also silence the author for this long.")] = 0,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take the message out of its room. The reason is kept for ever, so don't quote the message in it."""

    async def work(context: CliContext) -> tuple[ReportView, Names]:
        await context.act(UPHOLD, report, Upholding(silence_hours), by=by, why=why, id=id)
        return await _read(context, report)

    _show(*run(store, work, services=[social.SERVICE]), json)


@reports.command
def dismiss(
    report: Id,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Close a report, and leave the message where it is."""

    async def work(context: CliContext) -> tuple[ReportView, Names]:
        await context.act(DISMISS, report, Fields(), by=by, why=why, id=id)
        return await _read(context, report)

    _show(*run(store, work, services=[social.SERVICE]), json)


async def _read(context: CliContext, stream: str) -> tuple[ReportView, Names]:
    report = await read_report(context.store, stream)
    return report, await context.names({report.reporter, *(each.player for each in report.messages)})


def _brief(report: ReportView) -> str:
    text = report.messages[-1].text or GONE
    return text if len(text) <= 60 else f"{text[:59]}…"


def _show(report: ReportView, names: Names, json: bool) -> None:
    if json:
        say_json(report)
        return
    reporter, author = (names[each] or each for each in (report.reporter, report.player))
    say(f"At {moment(report.at)}, {reporter} reported the last message, by {author}, as {report.complaint}.")
    rows = [
        (moment(each.at) if each.at else "", names[each.player] or each.player, each.text or GONE)
        for each in report.messages
    ]
    say_table(("Time", "From", f"In a {report.place}'s chat"), rows)
    say(f"It is {report.status}" + (f", by {report.by}: {report.reason}" if report.by else "."))
    if report.silence_seconds:
        say(f"{author} was silenced for {report.silence_seconds / 3_600:,g} h.")
