"""What operators do about chat. The log keeps these sentences for ever, so none of them quotes a message."""

from typing import Annotated, Any

from msgspec import Meta

from runebus.extension import RunebusError, events_in
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.features.social.friends import read_contacts
from runebus.features.social.reports import ReportView, has_taken_effect, read_report
from runebus_contracts import social
from runebus_contracts.players import stream_of
from runebus_contracts.social_chat import REPORT, ResolveReport, Verdict

MAX_HOURS = social.MAX_SILENCE_SECONDS // 3_600


class Silencing(Fields, frozen=True):
    hours: Annotated[float, Meta(title="Hours", gt=0, le=MAX_HOURS)] = 24


class Upholding(Fields, frozen=True):
    silence_hours: Annotated[
        float, Meta(title="Hours of silence", description="0 silences nobody.", ge=0, le=MAX_HOURS)
    ] = 0


def _seconds(hours: float) -> int:
    return max(round(hours * 3_600), 1)


def _span(hours: float) -> str:
    return "1 hour" if hours == 1 else f"{hours:,g} hours"


async def _is_silenced(context: ActionContext) -> bool:
    contacts = await read_contacts(context.store, context.subject)
    return contacts.silence_at(await context.store.now()) is not None


async def _preview_silence(context: ActionContext, fields: Silencing) -> str:
    replaces = " This replaces their present silence." if await _is_silenced(context) else ""
    silence = f"won't be able to write in any chat for {_span(fields.hours)}"
    return f"{context.subject} {silence}, and will read your reason.{replaces}"


async def _silence(context: ActionContext, fields: Silencing) -> Done:
    command = social.SilencePlayer(_seconds(fields.hours), context.reason)
    record = await context.send(stream_of(context.subject, social.KIND), command)
    until = next(events_in(record, social.PlayerSilenced)).until
    return Done(
        f"{context.subject} is silenced for {_span(fields.hours)}.",
        {"player": context.subject, "until": until},
    )


async def _preview_unsilence(context: ActionContext, fields: Fields) -> str:
    if not await _is_silenced(context):
        raise RunebusError(f"{context.subject} isn't silenced")
    return f"{context.subject} will be able to write again."


async def _unsilence(context: ActionContext, fields: Fields) -> Done:
    await context.send(stream_of(context.subject, social.KIND), social.LiftSilence(context.reason))
    return Done(f"{context.subject} can write again.", {"player": context.subject, "until": None})


async def _author(context: ActionContext) -> str:
    return (await read_report(context.store, context.subject)).player


async def _open_report(context: ActionContext) -> ReportView:
    report = await read_report(context.store, context.subject)
    if report.status != "open":
        raise RunebusError(f"the report is closed already, as {report.status}")
    return report


async def _resolve(context: ActionContext, verdict: Verdict, hours: float = 0) -> str:
    """Returns the message's author."""
    await context.send(
        context.subject, ResolveReport(verdict, context.reason, _seconds(hours) if hours else None)
    )
    await context.wait_for(lambda: has_taken_effect(context.store, context.subject), "The report is closed")
    return await _author(context)


async def _preview_uphold(context: ActionContext, fields: Upholding) -> str:
    author, hours = (await _open_report(context)).player, fields.silence_hours
    silence = f" They will be silenced for {_span(hours)}, and will read your reason." if hours else ""
    warning = "Don't quote the message in the reason, which is kept for ever."
    return f"The message of {author} will be taken out of its chat.{silence} {warning}"


async def _uphold(context: ActionContext, fields: Upholding) -> str:
    author = await _resolve(context, "upheld", hours := fields.silence_hours)
    return f"A report of {author} is upheld" + (
        f", and they are silenced for {_span(hours)}." if hours else "."
    )


async def _preview_dismiss(context: ActionContext, fields: Fields) -> str:
    return f"The report will be closed, and the message of {(await _open_report(context)).player} will stay."


async def _dismiss(context: ActionContext, fields: Fields) -> str:
    return f"A report of {await _resolve(context, 'dismissed')} is dismissed."


SILENCE = Action(
    "silence",
    "Silence",
    about="player",
    fields=Silencing,
    preview=_preview_silence,
    perform=_silence,
    support=True,
    rerun=True,
)
UNSILENCE = Action(
    "unsilence",
    "End the silence",
    about="player",
    fields=Fields,
    preview=_preview_unsilence,
    perform=_unsilence,
    support=True,
    offered=_is_silenced,
    rerun=True,
)
UPHOLD = Action(
    "uphold_report",
    "Uphold",
    about=REPORT,
    fields=Upholding,
    preview=_preview_uphold,
    perform=_uphold,
    support=True,
    concerns=_author,
    irreversible=True,
)
DISMISS = Action(
    "dismiss_report",
    "Dismiss the report",
    about=REPORT,
    fields=Fields,
    preview=_preview_dismiss,
    perform=_dismiss,
    support=True,
    concerns=_author,
    irreversible=True,
)

ACTIONS: list[Action[Any]] = [SILENCE, UNSILENCE, UPHOLD, DISMISS]
