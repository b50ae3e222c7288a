"""The SQL that turns a catalog and its files into the tables that analysts query."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from runebus.analytics.catalog import Catalog
from runebus.analytics.tables.file_names import FileSlice, Series, TableFile
from runebus.host.core_rows import select_list, struct_type

# A query that reads an unfinished table fails with this and the table's name.
UNBUILT = "runebus:unbuilt:"


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def rows_in(pieces: Sequence[FileSlice], path: Callable[[TableFile], str]) -> list[str]:
    """Queries for the files' rows. A file's part that an earlier file holds too is left out."""

    def scan(parts: Sequence[TableFile]) -> str:
        files = ", ".join(quoted(path(part)) for part in parts)
        return f"SELECT * FROM read_parquet([{files}], hive_partitioning = false)"

    whole = [part for part, after in pieces if after == part.after]
    return ([scan(whole)] if whole else []) + [
        f"{scan([part])} WHERE (entry_ms, entry_number) > ({after.ms}::UBIGINT, {after.sequence}::UBIGINT)"
        for part, after in pieces
        if after != part.after
    ]


def stored_statements(
    catalog: Catalog,
    covers: Mapping[Series, Sequence[FileSlice]],
    unbuilt: Collection[Series],
    path: Callable[[TableFile], str],
) -> Iterator[str]:
    yield "CREATE SCHEMA stored"
    for table, row in catalog.rows.items():
        nothing = f'SELECT NULL::{struct_type(row)} AS "{table}"'
        groups = [group for group in catalog.stored_groups if table in group.rows]
        if any(group.owns(series) for group in groups for series in unbuilt):
            sources = [f"{nothing} WHERE error({quoted(UNBUILT + table)})"]
        else:
            sources = [
                f'SELECT "{table}" FROM ({query}) WHERE row_of = {quoted(table)}'
                for group in groups
                for query in rows_in(
                    [piece for each in covers if group.owns(each) for piece in covers[each]], path
                )
            ]
        union = " UNION ALL ".join(sources or [f"{nothing} WHERE false"])
        yield f'CREATE VIEW stored."{table}" AS SELECT {select_list(table, row)} FROM ({union})'
