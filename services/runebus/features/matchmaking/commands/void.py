from msgspec import Struct

from runebus.extension import RunebusError
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    StoreFlags,
    Why,
    operator,
    run,
    say,
    say_json,
    say_table,
)
from runebus_contracts import ledger, matchmaking
from runebus_contracts.matchmaking_pairing import MatchVoided, VoidMatch, pairing_of
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import events_in
from runebus_domain.matchmaking import PAIRING

GROUP = "Operate"


class _TakenBack(Struct):
    """`runes_short` is what the player no longer had."""

    player: str
    runes: int = 0
    runes_short: int = 0
    trophies: int = 0


def void(
    match: str, /, *, why: Why, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Take back a finished match's runes and trophies with new entries, on record under your name.

    Parameters
    ----------
    match
        Its id, as in match.0.mm-5c1f0a.
    """
    name = operator(by)

    async def work(context: CliContext) -> list[_TakenBack]:
        await context.store.matches.last_version(match)
        stream = pairing_of(match)
        pairing = (await context.store.load(PAIRING, stream)).state if stream else None
        if stream is None or pairing is None:
            raise RunebusError(f"matchmaking didn't make {match}, so it paid no runes and no trophies")
        owned = [
            stream_of(each, kind) for each in pairing.players for kind in (ledger.KIND, matchmaking.KIND)
        ]
        before = {each: await context.store.version(each) for each in owned}
        voided = next(events_in(await context.send(stream, VoidMatch(why), actor=name), MatchVoided))
        return [
            await _reversed(context, match, player, bool(reversal.runes), before)
            for player, reversal in voided.reversals.items()
        ]

    changes = run(store, work)
    if json:
        say_json({"match": match, "by": name, "players": changes})
        return
    say(f"{match} is void.")
    say_table(
        ("Player", "Runes", "Trophies", ""),
        [
            (
                each.player,
                f"{each.runes:+,}",
                f"{each.trophies:+}",
                f"{each.runes_short:,} runes couldn't be taken" if each.runes_short else "",
            )
            for each in changes
        ],
    )


async def _reversed(
    context: CliContext, match: str, player: str, has_runes: bool, before: dict[str, int]
) -> _TakenBack:
    async def answer(kind: str, command: str, field: str) -> Record:
        stream = stream_of(player, kind)

        async def look() -> Record | None:
            records = [each async for each in context.store.records(stream, before[stream])]
            wanted = (each for each in records if each.command["type"] == command)
            return next((each for each in wanted if each.command.get(field) == match), None)

        return await context.wait_for(look, f"{match} is void")

    change = _TakenBack(player)
    for result in events_in(await answer(matchmaking.KIND, "void_result", "match"), matchmaking.ResultVoided):
        change.trophies = result.trophies_change
    if has_runes:
        record = await answer(ledger.KIND, "correct_runes", "cause")
        change.runes += sum(each.amount for each in events_in(record, ledger.RunesCredited))
        change.runes -= sum(each.amount for each in events_in(record, ledger.RunesDebited))
        change.runes_short = sum(each.amount for each in events_in(record, ledger.CorrectionFellShort))
    return change
