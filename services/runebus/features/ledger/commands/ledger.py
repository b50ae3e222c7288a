import sys
from typing import Annotated, Literal

import msgspec
from cyclopts import App, Parameter, validators

from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    moment,
    operator,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.ledger.statement import StatementEntry, latest_lines
from runebus_contracts.ledger import (
    KIND,
    ClaimDaily,
    CorrectionFellShort,
    CorrectRunes,
    GrantRunes,
    Movement,
    RunesCredited,
    RunesDebited,
)
from runebus_contracts.messages import Command
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import events_in
from runebus_domain.ledger import NAME, WALLET, current_terms, view

GROUP = "Economy"

ledger = App(help="Read a player's wallet, and grant or correct runes.")

Runes = Annotated[int, Parameter(help="Whole runes.")]


@ledger.command
def statement(
    player: Player,
    /,
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    before: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """A wallet's latest entries, its balance and its open holds.

    Parameters
    ----------
    limit
        How many entries.
    before
        Only entries before this version, for the previous page.
    """

    async def work(context: CliContext) -> None:
        actor = await context.find_player(player)
        stream = stream_of(actor, KIND)
        loaded, terms = (
            await context.store.load(WALLET, stream),
            await context.store.with_content(current_terms),
        )
        wallet, version = view(loaded.state, terms, await context.store.now(stream)), loaded.version
        until = version if before is None else min(before - 1, version)
        lines = await latest_lines(context.store, stream, until, limit)
        if json:
            entries = [
                {"version": each.version, "at": each.at, **msgspec.to_builtins(each.entry)} for each in lines
            ]
            say_json(
                {
                    "player": actor,
                    "version": version,
                    **msgspec.to_builtins(wallet),
                    "entries": entries,
                }
            )
            return
        if lines:
            say_table(
                ("Version", "When", "Runes", "Balance", "Account", "Purpose", "Cause", ""),
                list(map(_row, lines)),
            )
        elif not version:
            say("The wallet hasn't been used yet.")
        for hold in wallet.holds:
            say(f"Hold {hold.hold}: {hold.amount:,} runes for {hold.account}")
        say(f"Balance {wallet.balance:,}, held {wallet.held:,}, available {wallet.available:,}")
        if len(lines) >= limit and lines[0].version > 1:
            print(f"For earlier entries, add --before {lines[0].version}.", file=sys.stderr)

    run(store, work)


@ledger.command
def grant(
    player: Player,
    amount: Runes,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Mint runes for a player, on record under your name."""
    _move(store, player, GrantRunes(amount, why), json, operator(by), id)


@ledger.command
def correct(
    player: Player,
    direction: Literal["credit", "debit"],
    amount: Runes,
    /,
    *,
    why: Why,
    cause: str | None = None,
    partial: bool = False,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Put a mistake right with a new entry against the mint. No entry is ever edited.

    Parameters
    ----------
    direction
        Give runes, or take them.
    cause
        What it makes up for, such as a match.
    partial
        If the player has too few runes, take what there is.
    """
    command = CorrectRunes(direction, amount, why, cause=cause, partial=partial)
    _move(store, player, command, json, operator(by), id)


@ledger.command
def claim(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Take the daily runes for a player who has run low."""
    _move(store, player, ClaimDaily(), json)


def _move(
    store: StoreFlags,
    player: str,
    command: Command,
    json: bool,
    actor: str | None = None,
    id: str | None = None,
) -> None:
    async def work(context: CliContext) -> Record:
        return await context.send_to_player(await context.find_player(player), KIND, command, by=actor, id=id)

    record = run(store, work, services=[NAME])
    if json:
        say_json({"version": record.version, "retry": record.retry, "events": record.events})
        return
    if record.retry:
        say(f"Nothing changed: this was done at version {record.version}.")
        return
    for entry in events_in(record, RunesCredited, RunesDebited):
        say(f"{_signed(entry)} runes ({entry.purpose}); the balance is {entry.balance:,}")
    for short in events_in(record, CorrectionFellShort):
        say(f"{short.amount:,} runes couldn't be taken.")


def _signed(entry: Movement) -> str:
    return f"{entry.amount if isinstance(entry, RunesCredited) else -entry.amount:+,}"


def _row(line: StatementEntry) -> tuple[str, ...]:
    entry = line.entry
    note = f"{entry.by}: {' '.join((entry.reason or '').split())}" if entry.by else ""
    return (
        str(line.version),
        moment(line.at),
        _signed(entry),
        f"{entry.balance:,}",
        entry.account,
        entry.purpose,
        entry.cause,
        note,
    )
