from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from cyclopts import App, Parameter, validators

from runebus.cli.context import CliContext, run
from runebus.cli.flags.common import By, Json, Once, Why, operator
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.errors import RunebusError
from runebus.extension.actions import Action
from runebus.gateway.actions.catalogue import actions_of, find_action
from runebus.gateway.actions.forms import form_of
from runebus.gateway.actions.log import LogFilter, with_names
from runebus.gateway.actions.searching import search_log
from runebus.host.deployment import find_deployment
from runebus_contracts.actions import FormField, LogEntry
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_contracts.players import KIND as PLAYER
from runebus_contracts.players import Reason

GROUP = "Operate"

actions = App(help="Do any of the console's actions, and search their log.")


@actions.command(name="list")
def list_(*, json: Json = False) -> None:
    """List the actions of the installed services. Needs no Redis."""
    found = [
        (each.name, each.about, each.fields.__struct_encode_fields__, each.support)
        for each in actions_of(find_deployment()).values()
    ]
    if json:
        say_json([dict(zip(("name", "about", "fields", "support"), each, strict=True)) for each in found])
        return
    rows = [(name, about or "", " ".join(fields), "yes" * support) for name, about, fields, support in found]
    say_table(("Action", "Subject", "Fields", "Support may"), rows)


@actions.command(name="run")
def run_(
    name: str,
    subject: str = "",
    /,
    *,
    set: Annotated[list[str] | None, Parameter(negative=())] = None,
    why: Why,
    by: By = None,
    id: Once = None,
    preview: bool = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Do an action, on record under your name.

    Parameters
    ----------
    name
        As `list` shows it.
    subject
        What it is done to, such as a player's name or a match's id.
    set
        A field, as in --set amount=500. Give it once for each.
    preview
        Only say what it would do.
    """
    by, reason = operator(by), _read("--why", why, Reason)

    async def work(context: CliContext) -> None:
        action: Action[Any] = find_action(context.deployment, name)
        whom = await context.find_player(subject) if action.about == PLAYER else subject
        runner = context.actions(by)
        form = await form_of(action, await runner.context(action, whom))
        fields = _read("--set", dict(_field(each, form.fields) for each in set or ()), action.fields)
        if preview:
            plan = await runner.preview(action, whom, fields)
            say_json(plan) if json else say(f"{await runner.in_words(plan.text)}\n{plan.details}".rstrip())
        elif (result := await runner.run(action, whom, fields, reason, id)).file and not json:
            say_json(result.data)
        else:
            say_json(result) if json else say("This was done before. " * result.repeated + result.text)

    run(store, work)


@actions.command
def log(
    *,
    by: Annotated[str | None, Parameter(help="Only this operator's.")] = None,
    subject: Annotated[str | None, Parameter(help="Only about this player, match or other thing.")] = None,
    action: Annotated[str | None, Parameter(help="Only this action.")] = None,
    words: Annotated[str, Parameter(help="Only with these words in the reason or the result.")] = "",
    since: Annotated[datetime | None, Parameter(help="From this date or time, in UTC.")] = None,
    until: Annotated[datetime | None, Parameter(help="Before this date or time, in UTC.")] = None,
    limit: Annotated[
        int, Parameter(help="The most to list.", validator=validators.Number(gte=1, lte=100_000))
    ] = 50,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Search what operators have done, the newest first."""
    wanted = LogFilter(
        by=[by] if by else [],
        subject=subject,
        action=action,
        words=words,
        since=_ms(since) or 0,
        until=_ms(until),
    )
    entries, names = list[LogEntry](), dict[str, str]()

    async def work(context: CliContext) -> None:
        before = None
        while len(entries) < limit:
            page = await search_log(context.bus, wanted, before, limit - len(entries))
            entries.extend(page.entries)
            names.update(page.names)
            if (before := page.next) is None:
                break

    run(store, work)
    if json:
        say_json(entries)
    elif entries:
        say_table(
            ("When", "Who", "Action", "Subject", "Status", "What", "Why"), [_row(e, names) for e in entries]
        )
    else:
        say("No action fits.")


def _row(entry: LogEntry, names: dict[str, str]) -> list[str]:
    who = entry.account or entry.by.removeprefix("operator.")
    cells = (moment(entry.at), who, entry.action, entry.subject, entry.status, entry.text, entry.reason)
    return [with_names(cell, names) for cell in cells]


def _ms(time: datetime | None) -> int | None:
    return None if time is None else max(round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000), 0)


def _field(word: str, fields: list[FormField]) -> tuple[str, Any]:
    """A choice may be given by its label."""
    name, is_pair, text = word.partition("=")
    if not is_pair:
        raise RunebusError(f"--set takes NAME=VALUE, not {word[:64]!r}")
    field = next((each for each in fields if each.name == name), None)
    for value, label in field.choices if field else ():
        if text.casefold() in (str(value).casefold(), label.casefold()):
            return name, value
    if field is None or field.input in ("text", "long", "password"):
        return name, text
    try:
        return name, msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return name, text


def _read(flag: str, value: Any, shape: Any) -> Any:
    try:
        return read_as(value, shape)
    except Mismatch as error:
        raise RunebusError(f"{flag}: {error}") from None
