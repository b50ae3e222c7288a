import sys
from typing import Annotated, Any, Literal

import msgspec
from cyclopts import App, Parameter, validators
from msgspec.structs import replace

from runebus.extension import RunebusError
from runebus.extension.actions import Action, Fields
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
from runebus.features.ledger.actions import CORRECT, GRANT, Correction, Grant
from runebus.features.ledger.statement import Shortfall, StatementEntry, latest_entries
from runebus_contracts.ledger import (
    KIND,
    MOVEMENTS,
    RUNES,
    ClaimDaily,
    CorrectionFellShort,
    Movement,
    currency_of,
    gain_of,
)
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import events_in
from runebus_domain.ledger import NAME, WALLET, WalletView, current_content, view
from runebus_domain.ledger.currencies import list_currencies, why_unknown

GROUP = "Economy"

ledger = App(help="Read a player's wallet, and grant or correct any currency.")

Amount = Annotated[int, Parameter(help="A whole number.")]
Currency = Annotated[str, Parameter(help="A currency's id, as `ledger currencies` lists it.")]


@ledger.command
def currencies(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Every currency, with what a new wallet gets of it."""
    found = list_currencies(run(store, lambda context: context.store.with_content(current_content)))
    if json:
        say_json(found)
    else:
        say_table(
            ("Id", "Name", "Starting"),
            [(each.id, each.name, f"{each.starting:,}") for each in found.currencies],
        )


@ledger.command
def statement(
    player: Player,
    /,
    *,
    currency: Currency = RUNES,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    before: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """A wallet's latest entries in one currency, its balance and its open holds.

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
        loaded = await context.store.load(WALLET, stream)
        content = await context.store.with_content(current_content)
        if refusal := why_unknown(currency, loaded.state, content):
            raise RunebusError(refusal.message)
        wallet = view(loaded.state, content.terms, await context.store.now(stream), content.currencies)
        version = loaded.version
        until = version if before is None else min(before - 1, version)
        lines, shortfalls = await latest_entries(context.store, stream, until, limit, currency)
        if json:
            entries = [
                {"version": each.version, "at": each.at, **msgspec.to_builtins(each.entry)} for each in lines
            ]
            say_json(
                {
                    "player": actor,
                    "version": version,
                    "currency": currency,
                    **msgspec.to_builtins(_in_currency(wallet, currency)),
                    "entries": entries,
                    "shortfalls": shortfalls,
                }
            )
            return
        if lines or shortfalls:
            headings = (
                "Version",
                "When",
                currency.capitalize(),
                "Balance",
                "Account",
                "Purpose",
                "Cause",
                "",
            )
            rows = [*map(_row, lines), *map(_shortfall_row, shortfalls)]
            say_table(headings, sorted(rows, key=lambda row: int(row[0])))
        elif not version:
            say("The wallet hasn't been used yet.")
        _say_balances(wallet, currency)
        if len(lines) >= limit and lines[0].version > 1:
            print(f"For earlier entries, add --before {lines[0].version}.", file=sys.stderr)

    run(store, work)


@ledger.command
def grant(
    player: Player,
    amount: Amount,
    /,
    *,
    why: Why,
    currency: Currency = RUNES,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Mint runes, or another currency, for a player, on record under your name."""
    _say_moves(_act(store, player, GRANT, Grant(amount, currency), by, why, id), json)


@ledger.command
def correct(
    player: Player,
    direction: Literal["credit", "debit"],
    amount: Amount,
    /,
    *,
    why: Why,
    currency: Currency = RUNES,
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
        Give the amount, or take it.
    cause
        What it makes up for, such as a match.
    partial
        If the player has too little, take what there is.
    """
    asked = Correction(direction, amount, currency, cause, partial)
    _say_moves(_act(store, player, CORRECT, asked, by, why, id), json)


@ledger.command
def claim(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Take the daily runes for a player who has run low."""

    async def work(context: CliContext) -> Record:
        return await context.send_to_player(await context.find_player(player), KIND, ClaimDaily())

    _say_moves(run(store, work, services=[NAME]), json)


def _act(
    store: StoreFlags,
    player: str,
    action: Action[Any],
    fields: Fields,
    by: str | None,
    why: str,
    id: str | None,
) -> Record:
    name = operator(by)

    async def work(context: CliContext) -> Record:
        actor = await context.find_player(player)
        record: Record = (await context.act(action, actor, fields, by=name, why=why, id=id)).data
        return record

    return run(store, work, services=[NAME])


def _say_moves(record: Record, json: bool) -> None:
    if json:
        say_json({"version": record.version, "retry": record.retry, "events": record.events})
        return
    if record.retry:
        say(f"Nothing changed: this was done at version {record.version}.")
        return
    for entry in events_in(record, *MOVEMENTS):
        say(f"{_signed(entry)} {currency_of(entry)} ({entry.purpose}); the balance is {entry.balance:,}")
    for short in events_in(record, CorrectionFellShort):
        say(f"{short.amount:,} {short.currency} couldn't be taken.")


def _in_currency(wallet: WalletView, currency: str) -> WalletView:
    """With that currency's balance and holds in place of the runes'."""
    if currency == RUNES:
        return wallet
    if (asked := wallet.currencies.get(currency)) is None:
        return replace(wallet, balance=0, held=0, available=0, holds=())
    return replace(
        wallet, balance=asked.balance, held=asked.held, available=asked.available, holds=asked.holds
    )


def _say_balances(wallet: WalletView, currency: str) -> None:
    asked = _in_currency(wallet, currency)
    if currency != RUNES and currency not in wallet.currencies:
        say(f"Balance 0. The currency {currency} is retired.")
        return
    for hold in asked.holds:
        say(f"Hold {hold.hold}: {hold.amount:,} {currency} for {hold.account}")
    say(f"Balance {asked.balance:,}, held {asked.held:,}, available {asked.available:,}")
    if currency == RUNES and wallet.currencies:
        others = ", ".join(f"{each.balance:,} {id}" for id, each in wallet.currencies.items())
        say(f"It also has {others}. Add --currency for their entries.")


def _signed(entry: Movement) -> str:
    return f"{gain_of(entry):+,}"


def _shortfall_row(short: Shortfall) -> tuple[str, ...]:
    note = f"{short.amount:,} couldn't be taken"
    note += f"; {short.by}: {' '.join((short.reason or '').split())}" if short.by else ""
    return str(short.version), moment(short.at), "", "", "", "shortfall", short.cause, note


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
