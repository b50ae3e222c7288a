import sys
from typing import Annotated

from cyclopts import Parameter

from runebus.analytics.spreadsheet import write_csv
from runebus.analytics.tables.query import DEFAULT_ROWS, as_text, ask
from runebus.cli.flags.query import DEFAULT_QUERYING, QueryFlags, on_tables
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.output.printing import say, say_json, say_table
from runebus.errors import RunebusError
from runebus.host.content.text import STDIN, read_text

GROUP = "Analyse"


def sql(
    query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    limit: Annotated[int, Parameter(env_var="RUNEBUS_QUERY_LIMIT")] = DEFAULT_ROWS,
    json: bool = False,
    csv: bool = False,
    querying: QueryFlags = DEFAULT_QUERYING,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Run one read-only query on the tables, which `runebus tables` lists.

    Parameters
    ----------
    query
        In DuckDB's SQL, as in "SELECT game, count(*) FROM matches GROUP BY game". With -, standard input.
    limit
        The most rows to print.
    json
        Print an array with an object for each row.
    csv
        Print CSV for a spreadsheet, as `runebus export` writes it.
    """
    if json and csv:
        raise RunebusError("give --json or --csv, not both")
    if query == "-":
        query = read_text(STDIN)
    limits = querying.limits()
    answer = on_tables(store, querying, lambda tables: ask(tables, query, limit, limits))
    if json:
        say_json([dict(zip(answer.columns, row, strict=True)) for row in answer.rows])
    elif csv:
        write_csv(answer.columns, answer.rows, sys.stdout.buffer)
    else:
        say_table(
            answer.columns, [[as_text(value).replace("\n", "\\n") for value in row] for row in answer.rows]
        )
        if not answer.rows:
            say("No rows.")
    if answer.has_more:
        print(f"These are the first {limit:,} rows; raise --limit, or use `runebus export`.", file=sys.stderr)
