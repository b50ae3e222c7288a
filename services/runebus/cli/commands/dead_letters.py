from typing import Annotated

import msgspec
from cyclopts import App, Parameter, validators

from runebus.bus.job import Bus
from runebus.cli import context
from runebus.cli.flags.common import By, Json, Why
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.errors import RunebusError
from runebus.extension.actions import Fields
from runebus.gateway.actions.dead_letters import DROP, retry_action
from runebus.operations import dead_letters as letters
from runebus.operations.dead_letters import DeadLetter
from runebus_contracts.errors import Code
from runebus_contracts.ids import partition_of
from runebus_domain.kernel.text import Span, spell_out

GROUP = "Inspect"

dead_letters = App(help="List, show, retry and drop what the server failed on.")

Name = Annotated[str, Parameter(help="As `list` shows it.")]


@dead_letters.command(name="list")
def list_(
    *,
    limit: Annotated[
        int, Parameter(help="The most to list.", validator=validators.Number(gte=1, lte=100_000))
    ] = 100,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List the dead letters, each partition's oldest first."""

    async def work(bus: Bus) -> list[DeadLetter]:
        found = []
        async for letter in letters.dead_letters(bus.redis):
            found.append(letter)
            if len(found) == limit:
                break
        return found

    found = run(store, work)
    if json:
        say_json(found)
    elif found:
        say_table(("Name", "When", "Stream", "Failed on", "Cause"), [_row(letter) for letter in found])
    else:
        say("There are no dead letters.")


def _row(letter: DeadLetter) -> tuple[str, ...]:
    what = spell_out(letter.message["command"])[:40]
    when = moment(letter.at, local=True)
    return (
        letter.name,
        when,
        letter.stream,
        f"{letter.reader}: {what}" if letter.reader else what,
        letter.cause,
    )


@dead_letters.command
def show(name: Name, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show one in full, with its traceback."""
    letter = run(store, lambda bus: letters.find_dead_letter(bus.redis, name))
    if json:
        say_json(letter)
    else:
        say(f"{msgspec.json.format(msgspec.json.encode(letter.message)).decode()}\n\n{letter.error}")


@dead_letters.command
def drop(name: Name, /, *, why: Why = "", by: By = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Forget one. Its record stays on the log."""
    context.run(store, lambda cli: cli.act(DROP, name, Fields(), by=by, why=why))
    say(f"Dropped {name}.")


@dead_letters.command
def retry(
    name: Annotated[str | None, Parameter(help="As `list` shows it.")] = None,
    /,
    *,
    all: Annotated[bool, Parameter(help="Retry every dead letter.")] = False,
    why: Why = "",
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> int:
    """Try again, once the fault is mended. Exits 1 if any fails again, and that one is a new dead letter."""
    if all == (name is not None):
        raise RunebusError("give a dead letter's name, or --all")

    async def work(cli: context.CliContext) -> int:
        if name is None:
            chosen = [letter async for letter in letters.dead_letters(cli.store.redis)]
        else:
            chosen = [await letters.find_dead_letter(cli.store.redis, name)]
        if not chosen and not json:
            say("There are no dead letters.")
        kinds = {partition_of(letter.stream).kind for letter in chosen}
        services = cli.deployment.services.values()
        await cli.client(of=[each.name for each in services if kinds & {d.kind for d in each.deciders}])
        failures = 0
        for letter in chosen:
            outcome = (
                await cli.act(retry_action(cli.deployment), letter.name, Fields(), by=by, why=why)
            ).data
            failures += outcome == Code.INTERNAL_ERROR
            if json:
                say_json({"name": letter.name, "outcome": outcome})
            else:
                say([f"{letter.name}: ", Span(outcome, "red" if outcome == Code.INTERNAL_ERROR else "")])
        return 1 if failures else 0

    return context.run(store, work)
