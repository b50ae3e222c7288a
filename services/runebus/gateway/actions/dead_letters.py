"""Retrying and dropping a dead letter."""

from functools import partial

from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.host.deployment import Deployment
from runebus.operations import dead_letters as letters
from runebus.operations.dead_letters import DeadLetter
from runebus_contracts.errors import Code

ABOUT = "dead_letter"
_GONE = "The dead letter is gone. Its stream's trace shows what became of it."


def _described(letter: DeadLetter) -> str:
    """Only the command's type, since its fields may be a hidden move."""
    command = f"{letter.message['command'].get('type')} from {letter.message['actor']} to {letter.stream}"
    return f"The record of {command}" if letter.reader else f"The command {command}"


async def _letter(context: ActionContext) -> DeadLetter | None:
    """None if an earlier try got as far as removing it."""
    try:
        return await letters.find_dead_letter(context.store.redis, context.subject)
    except letters.NoSuchLetter:
        if not context.is_repeat:
            raise
        return None


async def _preview_retry(context: ActionContext, fields: Fields) -> str:
    letter = await letters.find_dead_letter(context.store.redis, context.subject)
    again = f"given to {letter.reader}" if letter.reader else "sent"
    return f"{_described(letter)} will be {again} again. If it fails again, it becomes a new dead letter."


async def _retry(deployment: Deployment, context: ActionContext, fields: Fields) -> Done:
    if (letter := await _letter(context)) is None:
        return Done(_GONE)
    outcome = await letters.retry(context.bus, deployment, letter)
    endings = {"accepted": "went through", Code.INTERNAL_ERROR: "failed again, and is a new dead letter"}
    return Done(f"{_described(letter)} {endings.get(outcome, f'was refused, as {outcome}')}.", outcome)


async def _preview_drop(context: ActionContext, fields: Fields) -> str:
    letter = await letters.find_dead_letter(context.store.redis, context.subject)
    warning = " Other services wait for it, and will stay stuck." if letter.is_saga_step else ""
    return f"{_described(letter)} will never be tried again.{warning}"


async def _drop(context: ActionContext, fields: Fields) -> str:
    if (letter := await _letter(context)) is None:
        return _GONE
    await letters.drop(context.store.redis, letter)
    return f"{_described(letter)} is dropped."


def retry_action(deployment: Deployment) -> Action[Fields]:
    retry = partial(_retry, deployment)
    return Action("retry_letter", "Retry", about=ABOUT, fields=Fields, preview=_preview_retry, perform=retry)


DROP = Action(
    "drop_letter", "Drop", about=ABOUT, fields=Fields, preview=_preview_drop, perform=_drop, irreversible=True
)
