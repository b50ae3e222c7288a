"""`runebus rewards gift`: who gets it is settled before anything is given."""

import asyncio
import re
import sys
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter

from runebus.extension import Record, RunebusError, StoreUnavailable
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    FileError,
    Json,
    StoreFlags,
    Why,
    progress_bar,
    read_amounts,
    run,
    say,
    say_json,
)
from runebus.features.rewards import gifts
from runebus.features.rewards.commands.delivery import wait_for_delivery
from runebus.features.rewards.commands.player_list import Entry, read_player_list
from runebus_contracts import bundles
from runebus_contracts.ids import TOKEN
from runebus_domain.kernel import ContentError, convert

MOST_LINES_NAMED = 10

Entries = Annotated[tuple[str, ...], Parameter(negative=())]


def gift(
    name: str,
    /,
    *players: str,
    file: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    column: str | None = None,
    everyone: bool = False,
    currency: Entries = (),
    item: Entries = (),
    pack: Entries = (),
    why: Why,
    by: By = None,
    skip_unknown: bool = False,
    dry_run: bool = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give a bundle to one player, to many or to everyone. Each gets it once, however often you run this.

    Parameters
    ----------
    name
        The gift's own name, such as launch-week. Run it again with that name to carry on.
    players
        Accounts' names, or actors.
    file
        A list of players: one on each line, or a table with a heading such as player or name.
        `-` is standard input.
    column
        The heading of the file's column of players, or its number if the file has no headings.
    everyone
        Every player who has a name, or has played or owns something.
    currency
        ID=AMOUNT, such as runes=500. It may be given again, as may the next two.
    item
        An item's id, or ID=COUNT.
    pack
        Unopened packs, as BANNER or BANNER=COUNT.
    skip_unknown
        Pass over the file's lines that name no player, instead of giving nothing.
    dry_run
        Say who would get what, and give nothing.
    """
    if not re.fullmatch(TOKEN, name):
        raise RunebusError(
            f"a gift's name has 1 to 64 of a-z, 0-9, _ and -, as in launch-week, not {name[:64]!r}"
        )
    if bool(players) + (file is not None) + everyone != 1:
        raise RunebusError("after the gift's name, say who gets it in one way: players, --file or --everyone")
    if file is None and (column or skip_unknown):
        raise RunebusError("--column and --skip-unknown go with --file")

    async def work(context: CliContext) -> None:
        names = await bundles.names_in_force(context.store)
        given = _bundle(
            currencies=read_amounts(currency, names.currencies, "currency"),
            items=read_amounts(item, names.items, "item"),
            packs=read_amounts(pack, names.packs, "banner"),
        )
        chosen, skipped = [await context.find_player(each) for each in players], list[Entry]()
        if file is not None:
            chosen, skipped = await _listed(context, file, column, skip_unknown)
        fields = gifts.GiftFields(name, given, tuple(chosen), everyone)
        report = {"gift": name, "bundle": given, "skipped_lines": [each.line for each in skipped]}
        if dry_run:
            plan = await gifts.plan(context.store, fields)
            if json:
                say_json(report | {"players": await gifts.recipients(context.store, fields)})
            else:
                say(f"This is a dry run. {plan.text}")
            return
        with progress_bar() as bar:
            task = bar.add_task("Giving", total=None)

            async def after_batch(records: Collection[Record], total: int) -> None:
                await wait_for_delivery(context, records)
                bar.update(task, advance=len(records), total=total)

            action = replace(gifts.GIVE_GIFT, perform=partial(gifts.give, after_batch=after_batch))
            result = await context.act(action, "", fields, by=by, why=why)
        if json:
            say_json(report | msgspec.to_builtins(result.data))
        else:
            say(result.text)

    run(store, work)


def _bundle(**parts: dict[str, int]) -> bundles.Bundle:
    try:
        bundle = convert(parts, bundles.Bundle, "")
    except ContentError as error:
        raise RunebusError(str(error)) from None
    if not bundle:
        raise RunebusError("say what to give, with --currency, --item or --pack")
    return bundle


async def _listed(
    context: CliContext, path: Path, column: str | None, skip_unknown: bool
) -> tuple[list[str], list[Entry]]:
    """The file's players, each once, and the entries that name none."""
    listed, erased = read_player_list(path, column), await context.store.erased_players()

    async def find(entry: Entry) -> str | RunebusError:
        try:
            player = await context.find_player(entry.text)
        except StoreUnavailable:
            raise
        except RunebusError as error:
            return error
        return RunebusError(f"{player} is erased") if player in erased else player

    for entry in listed.passed_over:
        if isinstance(await find(entry), str):
            heading = listed.passed_over[-1]
            raise FileError(
                path,
                f"{entry.text!r} is a player, so {heading.text!r} on line {heading.line} may be one too. "
                f"If it is a heading, give --column {heading.text!r}, and if not, --column 1",
                entry.line,
            )
    players: dict[str, None] = {}
    unknown: dict[Entry, RunebusError] = {}
    with progress_bar() as bar:
        task = bar.add_task("Finding players", total=len(listed.entries))
        for start in range(0, len(listed.entries), gifts.BATCH):
            batch = listed.entries[start : start + gifts.BATCH]
            for entry, found in zip(batch, await asyncio.gather(*map(find, batch)), strict=True):
                if isinstance(found, str):
                    players[found] = None
                else:
                    unknown[entry] = found
            bar.advance(task, len(batch))
    if unknown:
        lines = [f"  line {entry.line}: {_why(entry, error)}" for entry, error in unknown.items()]
        more = [f"  and {len(lines) - MOST_LINES_NAMED:,} more"] if len(lines) > MOST_LINES_NAMED else []
        report = "\n".join([*lines[:MOST_LINES_NAMED], *more])
        if not skip_unknown:
            advice = "Mend them, give --skip-unknown, or name the players' column with --column"
            raise FileError(path, f"nothing was given, since these name no player. {advice}\n{report}")
        print(f"Passing over these, which name no player:\n{report}", file=sys.stderr)
    if not players:
        raise FileError(path, "none of its lines names a player")
    return list(players), list(unknown)


def _why(entry: Entry, error: RunebusError) -> str:
    if not entry.text:
        return "the player's cell is empty"
    is_a_name = not entry.text.startswith("player.") and "is not a player" in str(error)
    return f"no account is called {entry.text[:64]!r}" if is_a_name else str(error)
