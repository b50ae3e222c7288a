"""A report of a chat message, from its filing to an operator's verdict."""

import hashlib
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import social_chat as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service, partition_of
from runebus_contracts.messages import Event
from runebus_contracts.social import SocialCode
from runebus_domain.kernel import AggregateDecider, Context, acting_operator

Status = Literal["open", "upheld", "dismissed", "expired"]


class Report(Struct, frozen=True):
    filed: messages.ReportFiled | None = None
    resolved: messages.ReportResolved | None = None
    has_expired: bool = False

    @property
    def status(self) -> Status:
        return self.resolved.verdict if self.resolved else "expired" if self.has_expired else "open"


def report_of(reporter: str, message: messages.MessageKey) -> str:
    """A player can report a message only once."""
    token = hashlib.blake2b(f"{reporter} {message.player} {message.id}".encode(), digest_size=6).hexdigest()
    return f"{messages.REPORT}.{partition_of(reporter).number}.{token}"


def decide(report: Report, command: Any, context: Context) -> list[Event] | Refusal:
    if not (is_service(context.actor) or is_operator(context.actor)):
        return Refusal(Code.FORBIDDEN, "only a service or an operator may command a report")
    if isinstance(command, Wake):
        is_due = command.due == alarm(report)
        return [messages.ReportExpired()] if is_due else Refusal(Code.STALE_ALARM, "the report is closed")
    if isinstance(command, messages.FileReport):
        return _file(report, command, context)
    if report.filed is None:
        return Refusal(SocialCode.UNKNOWN_REPORT, f"there is no report {context.stream}")
    if report.status != "open":
        return Refusal(SocialCode.REPORT_CLOSED, f"the report is closed already, as {report.status}")
    if command.verdict == "dismissed" and command.silence_seconds:
        return Refusal(Code.BAD_COMMAND, "a report that is dismissed silences nobody")
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    player = report.filed.player
    return [messages.ReportResolved(player, command.verdict, command.silence_seconds, by, command.reason)]


def _file(report: Report, command: messages.FileReport, context: Context) -> list[Event] | Refusal:
    if report.filed is not None:
        return Refusal(SocialCode.NO_CHANGE, "that message is reported already")
    filed = messages.ReportFiled(
        command.reporter,
        command.messages[-1].player,
        command.place,
        command.room,
        command.complaint,
        command.messages,
        context.at + messages.REPORT_SECONDS * 1000,
    )
    return [filed]


def evolve(report: Report, event: Event) -> Report:
    match event:
        case messages.ReportFiled():
            return replace(report, filed=event)
        case messages.ReportResolved():
            return replace(report, resolved=event)
    return replace(report, has_expired=True)


def alarm(report: Report) -> int | None:
    return report.filed.until if report.filed and report.status == "open" else None


REPORT = AggregateDecider(
    kind=messages.REPORT,
    initial=Report(),
    commands=messages.REPORT_COMMANDS,
    events=messages.REPORT_EVENTS,
    decide=decide,
    evolve=evolve,
    alarm=alarm,
    has_ended=lambda report: report.status != "open",
)
