"""What `host.checks` asks of a service's tables, views and sections of `stats`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.service import Service
from runebus.extension.tables import Columns, Section, Shown, StoredTable, View
from runebus.host.core_rows import ROWS_OF_ARRIVALS, ROWS_OF_MATCHES, struct_type
from runebus.host.core_views import CORE_VIEWS, OWN_COLUMNS

_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_NAME_RULE = "up to 64 of a to z, 0 to 9 and _, beginning with a letter"
# Each file has these columns beside those that are named after its tables.
_FILE_COLUMNS = ("row_of", "entry_ms", "entry_number")
CORE_SECTIONS = (
    "filters",
    "confidence",
    "as_of",
    "games",
    "left_out",
    "players",
    "funnel",
    "modes",
    "behind",
)

CORE_CLAIMS = [
    *(("table", name) for name in (*(view.name for view in CORE_VIEWS), *ROWS_OF_MATCHES, *_FILE_COLUMNS)),
    *(("table", name) for name in ROWS_OF_ARRIVALS),
    *(("column", f"{table}.{name}") for table, names in OWN_COLUMNS.items() for name in names),
    *(("section of stats", name) for name in CORE_SECTIONS),
]


def table_claims(service: Service) -> Iterator[tuple[str, str]]:
    """What only one service may have."""
    for each in service.tables:
        if isinstance(each, Columns):
            yield from (("column", f"{each.table}.{name}") for name in each.expressions)
        else:
            yield "table", each.name
    yield from (("section of stats", section.name) for section in service.stats)


def table_malformations(service: Service) -> Iterator[str]:
    if not _is_list_of(service.tables, StoredTable, View, Columns):
        yield "needs a list of StoredTable, View and Columns in `tables`"
    if not _is_list_of(service.stats, Section):
        yield "needs a list of Section in `stats`"
    for aggregate in service.aggregates:
        shown = aggregate.analysts
        if shown is not None and (not isinstance(shown, Shown) or isinstance(shown.fields, str)):
            yield f"needs a Shown with a list of fields in the `analysts` of {aggregate.kind}"
    for each in service.tables:
        if isinstance(each, Columns) and each.table not in OWN_COLUMNS:
            yield f"gives columns to {each.table}; only {' and '.join(OWN_COLUMNS)} take them"
        if isinstance(each, StoredTable) and (fault := _row_fault(each.row)):
            yield f"can't store the table {each.name}: {fault}"
    for sort, name in table_claims(service):
        if not _NAME.fullmatch(name.partition(".")[2] if sort == "column" else name):
            yield f"has the {sort} {name!r}; that takes {_NAME_RULE}"


def _is_list_of(parts: object, *types: type) -> bool:
    return isinstance(parts, list | tuple) and all(isinstance(part, types) for part in parts)


def _row_fault(row: type[Struct]) -> str | None:
    is_struct = isinstance(row, type) and issubclass(row, Struct)
    if not is_struct or not row.__struct_fields__ or row.__struct_config__.array_like:
        return "its `row` must be a msgspec Struct with named fields"
    if row.__struct_config__.omit_defaults:
        return "its `row` must not omit defaults"
    try:
        struct_type(row)
    except (TypeError, NameError) as error:
        return str(error)
    return None
