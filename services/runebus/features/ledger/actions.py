"""An operator's grants and corrections."""

from typing import Annotated, Literal

from msgspec import Meta

from runebus.client import Refused
from runebus.extension import Record, events_in
from runebus.extension.actions import Action, ActionContext, Done, Fields, Plan
from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.players import stream_of
from runebus_domain.ledger import current_content


class Grant(Fields, frozen=True):
    amount: ledger.Amount
    currency: str = ledger.RUNES


class Correction(Fields, frozen=True):
    direction: Literal["credit", "debit"]
    amount: ledger.Amount
    currency: str = ledger.RUNES
    cause: Annotated[
        ledger.Cause | None, Meta(title="Makes up for", description="Optional: an id, such as a match's.")
    ] = None
    partial: Annotated[bool, Meta(title="If they have too little, take what there is")] = False


async def _currencies(context: ActionContext) -> dict[str, str]:
    return ledger.currency_names(await context.store.with_content(current_content))


async def _directions(context: ActionContext) -> dict[str, str]:
    return {"credit": "Give", "debit": "Take"}


async def _sum(context: ActionContext, amount: int, currency: str) -> str:
    name = "runes" if currency == ledger.RUNES else (await _currencies(context)).get(currency, currency)
    return f"{amount:,} {name}"


async def _giving(context: ActionContext, amount: int, currency: str) -> Plan:
    if currency not in (known := await _currencies(context)):
        cause = f"no currency is called {currency[:64]!r}; there are: {', '.join(known)}"
        raise Refused(Refusal(ledger.LedgerCode.UNKNOWN_CURRENCY, cause))
    return Plan(
        f"{context.subject} will get {await _sum(context, amount, currency)}.", gives={currency: amount}
    )


async def _preview_grant(context: ActionContext, grant: Grant) -> Plan:
    return await _giving(context, grant.amount, grant.currency)


async def _preview_correction(context: ActionContext, correction: Correction) -> str | Plan:
    amount, currency = correction.amount, correction.currency
    if correction.direction == "credit":
        return await _giving(context, amount, currency)
    if_short = "what they have is taken" if correction.partial else "nothing is taken"
    return (
        f"{context.subject} will lose {await _sum(context, amount, currency)}. If they have less, {if_short}."
    )


async def _grant(context: ActionContext, grant: Grant) -> Done:
    command = ledger.GrantRunes(grant.amount, context.reason, currency=grant.currency)
    return await _moved(context, await context.send(stream_of(context.subject, ledger.KIND), command))


async def _correct(context: ActionContext, asked: Correction) -> Done:
    command = ledger.CorrectRunes(
        asked.direction, asked.amount, context.reason, None, asked.cause, asked.partial, asked.currency
    )
    return await _moved(context, await context.send(stream_of(context.subject, ledger.KIND), command))


async def _moved(context: ActionContext, record: Record) -> Done:
    sentences = []
    # A wallet's first record also has its starting balances, which are nobody's deed.
    for entry in (each for each in events_in(record, *ledger.MOVEMENTS) if each.by):
        amount = await _sum(context, entry.amount, ledger.currency_of(entry))
        verb = "got" if ledger.gain_of(entry) > 0 else "lost"
        sentences.append(f"{context.subject} {verb} {amount}, and has {entry.balance:,}.")
    for short in events_in(record, ledger.CorrectionFellShort):
        sentences.append(f"{await _sum(context, short.amount, short.currency)} couldn't be taken.")
    return Done(" ".join(sentences), record)


GRANT = Action(
    "grant",
    "Grant",
    about="player",
    fields=Grant,
    preview=_preview_grant,
    perform=_grant,
    support=True,
    choices={"currency": _currencies},
    rerun=True,
)
CORRECT = Action(
    "correct",
    "Correct a balance",
    about="player",
    fields=Correction,
    preview=_preview_correction,
    perform=_correct,
    support=True,
    choices={"direction": _directions, "currency": _currencies},
    rerun=True,
)
