from functools import partial
from typing import Any

from cyclopts import App

from runebus.analytics.catalog import Catalog
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import Connection, with_tables
from runebus.analytics.writing import catching_up
from runebus.bus.job import Bus
from runebus.cli.flags.query import DEFAULT_QUERYING, QueryFlags, counting_records, on_tables
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.cli.running import running_deployment
from runebus_domain.kernel.text import Span

GROUP = "Analyse"

tables = App(name="tables", help="List the analysts' tables and their columns, or rebuild them.")


@tables.default
def show(
    *, json: bool = False, querying: QueryFlags = DEFAULT_QUERYING, store: StoreFlags = DEFAULT_STORE
) -> None:
    """List the analysts' tables and their columns.

    Parameters
    ----------
    json
        Print one object.
    """
    limits = querying.limits()

    async def work(source: Tables) -> tuple[str, list[dict[str, Any]]]:
        return source.storage.url, await with_tables(source, partial(_describe, source.catalog), limits)

    archive, found = on_tables(store, querying, work)
    if json:
        say_json({"archive": archive, "tables": found})
        return
    for table in found:
        say([Span(table["name"], "bold"), f": {table['holds']} ({table['rows']:,})"])
        say([Span(f"  {', '.join(table['columns'])}", "dim")])
    say(f"\nThey are in the archive {archive}")


@tables.command
def rebuild(*, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Make the tables again from all history. Queries read the old ones until the new ones are whole.

    Parameters
    ----------
    json
        Print one object.
    """
    records = 0

    async def work(bus: Bus) -> None:
        with counting_records() as show_one:

            def on_record() -> None:
                nonlocal records
                records += 1
                show_one()

            await catching_up.rebuild(bus, await running_deployment(bus), on_record)

    run(store, work)
    if json:
        say_json({"records": records})
    else:
        say(f"Rebuilt the tables from {records:,} records.")


def _describe(catalog: Catalog, connection: Connection) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "holds": view.holds,
            "rows": connection.execute(f'SELECT count(*) FROM "{name}"').fetchall()[0][0],
            "columns": {row[0]: row[1] for row in connection.execute(f'DESCRIBE "{name}"').fetchall()},
        }
        for name, (view, _) in catalog.views.items()
    ]
