from itertools import groupby

from runebus.bus.job import Bus
from runebus.bus.worker.reporting import outcome_of
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say, say_json
from runebus.errors import RunebusError
from runebus.operations import trace as tracing
from runebus_contracts.record import Record
from runebus_domain.kernel.text import Span, spell_out

GROUP = "Inspect"

MAX_LINE_CHARS = 160


def trace(id: str, /, *, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show a command and all that followed from it, across the services.

    Parameters
    ----------
    id
        A command's id, a correlation, STREAM@VERSION, or a stream for its latest version.
    json
        Print each whole record on a line.
    """

    async def work(bus: Bus) -> list[Record]:
        with progress_bar() as bar:
            task = bar.add_task("Searching the logs", total=None)
            return await tracing.trace(bus.redis, id, lambda read: bar.update(task, completed=read))

    records = run(store, work)
    if not records:
        raise RunebusError(f"no record has the id or correlation {id!r}; is the command still waiting?")
    if json:
        for record in records:
            say_json(record)
        return
    by_saga = sorted(records, key=lambda record: record.correlation)
    for correlation, group in groupby(by_saga, key=lambda record: record.correlation):
        steps = list(group)
        say([Span(correlation, "bold underline")])
        for record in steps:
            _say_record(record, steps[0].at)


def _say_record(record: Record, began: int) -> None:
    outcome = outcome_of(record)
    place = f"{record.stream}@{record.version}" if outcome == "accepted" else record.stream
    say(
        [
            Span(f"{record.at - began:>+7,} ms  ", "dim"),
            Span(place, "cyan"),
            f"  {record.actor}  ",
            Span(_cut(spell_out(record.command)), "bold"),
        ]
    )
    margin = " " * 12
    if record.retry:
        say([margin, Span("a retry, answered with the first outcome", "dim")])
    elif record.error is not None:
        say([margin, Span(f"{record.error.code}: {record.error.message}", "red")])
    for event in record.events:
        say(margin + _cut(spell_out(event)))


def _cut(line: str) -> str:
    return line if len(line) <= MAX_LINE_CHARS else line[: MAX_LINE_CHARS - 3] + "..."
