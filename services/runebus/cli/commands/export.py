from pathlib import Path
from typing import cast, get_args

from runebus.analytics import export as exporting
from runebus.analytics.catalog import catalog_of
from runebus.analytics.export import Format
from runebus.analytics.tables.editions import Tables
from runebus.cli.flags.query import DEFAULT_QUERYING, QueryFlags, on_tables
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.output.printing import progress_bar, say_json, say_table
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment

GROUP = "Analyse"

SECONDS = 3_600


def export(
    to: Path,
    /,
    *,
    table: tuple[str, ...] = (),
    query: str | None = None,
    format: Format | None = None,
    overwrite: bool = False,
    json: bool = False,
    querying: QueryFlags = DEFAULT_QUERYING,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Write tables, or a query's result, as Parquet, JSON Lines or CSV.

    Parameters
    ----------
    to
        A folder, which gets a file for each table. For one table or a query, a file such as wins.csv.
    table
        Only this table. It may be repeated.
    query
        A query, as for `runebus sql`.
    format
        By default the file's ending, or else parquet.
    overwrite
        Replace files that exist.
    json
        Print an array with each file's path and rows.
    """
    ending = to.suffix.lower().removeprefix(".")
    named = cast(Format, ending) if ending in get_args(Format) and not to.is_dir() else None
    if ending.isalpha() and not (named or to.is_dir()):
        endings = ", ".join(f".{each}" for each in get_args(Format))
        raise RunebusError(f"a file's name ends in one of {endings}; if {to} is a folder, make it first")
    form = format or named or "parquet"
    if named not in (None, form):
        raise RunebusError(f"{to} is not a name for a {form} file")
    queries = _queries(table, query)
    if named and len(queries) > 1:
        raise RunebusError(f"{to} can hold one --table or one --query; for more, give a folder")
    files = {to if named else to / f"{name}.{form}": each for name, each in queries.items()}
    if not overwrite and (taken := [path for path in files if path.exists()]):
        raise RunebusError(f"{taken[0]} exists; --overwrite replaces it")
    limits = querying.limits(SECONDS)

    async def work(tables: Tables) -> dict[Path, int]:
        # Unasked, it takes no table of a service that the running servers leave out.
        wanted = {
            path: each for path, each in files.items() if table or query or path.stem in tables.catalog.views
        }
        with progress_bar() as bar:
            task = bar.add_task("Files", total=len(wanted))
            return await exporting.export(tables, wanted, form, limits, lambda: bar.advance(task))

    counts = on_tables(store, querying, work)
    if json:
        say_json([{"path": str(path), "rows": rows} for path, rows in counts.items()])
    else:
        say_table(("File", "Rows"), [(str(path), f"{rows:,}") for path, rows in counts.items()])


def _queries(tables: tuple[str, ...], query: str | None) -> dict[str, str]:
    if query is not None:
        if tables:
            raise RunebusError("give --table or --query, not both")
        return {"query": query}
    views = catalog_of(find_deployment()).views
    for name in tables:
        if name not in views:
            raise RunebusError(f"there is no table {name[:64]!r}; there are: {', '.join(views)}")
    return {name: f'FROM "{name}"' for name in tables or views}
