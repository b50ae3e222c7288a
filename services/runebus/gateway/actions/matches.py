"""Aborting a match."""

from runebus.client import Refused
from runebus.extension.actions import Action, ActionContext, Fields
from runebus.matches.listing import summaries
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import KIND, AbortMatch


async def _is_running(context: ActionContext) -> bool:
    (match,) = await summaries(context.store.redis, [context.subject])
    return match is not None and match.status == "running"


async def _described(context: ActionContext) -> str:
    # This fails at once if the match's game or its newer rules aren't installed.
    created = (await context.store.matches.step_at(context.subject)).state.created
    return f"The {created.game} match of {' and '.join(created.seats)}"


async def _preview(context: ActionContext, fields: Fields) -> str:
    match = await _described(context)
    if not await _is_running(context):
        raise Refused(Refusal(Code.MATCH_FINISHED, "the match is over already"))
    return f"{match} will end at once, with no result. Any stakes are released."


async def _abort(context: ActionContext, fields: Fields) -> str:
    await context.send(context.subject, AbortMatch(context.reason))
    return f"{await _described(context)} is aborted."


ABORT = Action(
    "abort",
    "Abort",
    about=KIND,
    fields=Fields,
    preview=_preview,
    perform=_abort,
    offered=_is_running,
    irreversible=True,
)
