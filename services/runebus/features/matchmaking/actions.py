"""Voiding a finished match."""

from msgspec import Struct

from runebus.client import Refused
from runebus.extension import Annulment, Record, RunebusError, Store, events_in
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus_contracts import ledger, matchmaking
from runebus_contracts.match import KIND as MATCH
from runebus_contracts.matchmaking_pairing import MatchVoided, VoidMatch, pairing_of
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking import PAIRING
from runebus_domain.matchmaking.pairing.settling import why_not_void
from runebus_domain.matchmaking.pairing.state import Pairing


class TakenBack(Struct):
    """`runes_short` is what the player no longer had. `currencies` and its shortfall are for any other."""

    player: str
    runes: int = 0
    runes_short: int = 0
    trophies: int = 0
    currencies: dict[str, int] = {}
    currencies_short: dict[str, int] = {}

    @property
    def other_gains(self) -> list[str]:
        return [f"{gain:+,} {currency}" for currency, gain in self.currencies.items()]

    @property
    def shortfalls(self) -> list[tuple[int, str]]:
        short = {ledger.RUNES: self.runes_short, **self.currencies_short}
        return [(amount, currency) for currency, amount in short.items() if amount]


async def void_of(store: Store, match: str) -> Annulment | None:
    if (stream := pairing_of(match)) is None:
        return None
    # A void is the last thing that happens to a pairing.
    async for record in store.records(stream, max(await store.version(stream) - 1, 0)):
        for voided in events_in(record, MatchVoided):
            return Annulment("voided", record.at, voided.by, voided.reason)
    return None


async def _pairing(context: ActionContext) -> Pairing | None:
    stream = pairing_of(context.subject)
    return (await context.store.load(PAIRING, stream)).state if stream else None


async def _can_be_voided(context: ActionContext) -> bool:
    return (pairing := await _pairing(context)) is not None and why_not_void(pairing) is None


async def _preview(context: ActionContext, fields: Fields) -> str:
    if (pairing := await _pairing(context)) is None:
        raise RunebusError(f"matchmaking didn't make {context.subject}, so it paid no runes and no trophies")
    if refusal := why_not_void(pairing):
        raise Refused(refusal)
    return (
        f"The match will count for nothing. What it gave or cost {' and '.join(pairing.players)} is reversed "
        "with new entries, as far as they still have it."
    )


async def _void(context: ActionContext, fields: Fields) -> Done:
    pairing, stream = await _pairing(context), pairing_of(context.subject)
    assert pairing is not None
    assert stream is not None
    owned = [stream_of(each, kind) for each in pairing.players for kind in (ledger.KIND, matchmaking.KIND)]
    before = {each: 0 if context.is_repeat else await context.store.version(each) for each in owned}
    voided = next(events_in(await context.send(stream, VoidMatch(context.reason)), MatchVoided))
    changes = [
        await _reversed(context, player, bool(reversal.gains), before)
        for player, reversal in voided.reversals.items()
    ]
    return Done(" ".join(["The match is void.", *map(_sentence, changes)]), changes)


def _sentence(change: TakenBack) -> str:
    short = "".join(
        f", and {amount:,} more {currency} couldn't be taken" for amount, currency in change.shortfalls
    )
    money = ", ".join(change.other_gains) or f"{change.runes:+,} runes"
    return f"{change.player}: {money}, {change.trophies:+} trophies{short}."


async def _reversed(
    context: ActionContext, player: str, has_money: bool, before: dict[str, int]
) -> TakenBack:
    match = context.subject

    async def answer(kind: str, command: str, field: str) -> Record:
        stream = stream_of(player, kind)

        async def look() -> Record | None:
            records = [each async for each in context.store.records(stream, before[stream])]
            wanted = (each for each in records if each.command["type"] == command)
            return next((each for each in wanted if each.command.get(field) == match), None)

        return await context.wait_for(look, f"{match} is void")

    change = TakenBack(player)
    for result in events_in(await answer(matchmaking.KIND, "void_result", "match"), matchmaking.ResultVoided):
        change.trophies = result.trophies_change
    if has_money:
        record = await answer(ledger.KIND, "correct_runes", "cause")
        change.runes += sum(each.amount for each in events_in(record, ledger.RunesCredited))
        change.runes -= sum(each.amount for each in events_in(record, ledger.RunesDebited))
        for entry in events_in(record, ledger.CurrencyCredited, ledger.CurrencyDebited):
            change.currencies[ledger.currency_of(entry)] = ledger.gain_of(entry)
        for short in events_in(record, ledger.CorrectionFellShort):
            if short.currency == ledger.RUNES:
                change.runes_short = short.amount
            else:
                change.currencies_short[short.currency] = short.amount
    return change


VOID = Action(
    "void",
    "Void",
    about=MATCH,
    fields=Fields,
    preview=_preview,
    perform=_void,
    offered=_can_be_voided,
    irreversible=True,
)
