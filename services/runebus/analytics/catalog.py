"""A deployment's tables, views and sections of `stats`: the core's, and each service's."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from runebus.analytics.arrivals import ARRIVALS
from runebus.analytics.tables.file_names import Series
from runebus.extension.service import Aggregate, Service
from runebus.extension.tables import Columns, Section, StoredTable, View
from runebus.host.core_rows import ROWS_OF_ARRIVALS, ROWS_OF_EVERY_LOG, ROWS_OF_MATCHES, Rows, struct_type
from runebus.host.core_views import CORE_VIEWS, OPEN_COLUMNS, stored_view
from runebus.host.deployment import Deployment
from runebus_contracts import match
from runebus_contracts.ids import Partition
from runebus_contracts.messages import type_name

# The fingerprints of the groups that 0.1.0 wrote. Their files lie in the folder of the log itself.
_UNTAGGED = (
    "b9992b42ca8e",
    "f616e20b6061",
    "a9d29d32c1a0",
    "e4478b8e79dc",
    "1c722a1e0c10",
    "e921f0d2393c",
    "710bc30adae6",
)


class TableGroup:
    """The stored tables that one service makes from one kind's logs. Their rows share files.

    The kind's own service, which passes its `aggregate`, also has the kind's `records` and `events`,
    and a second group for any tables that are `apart`.
    Any change to a group changes its `tag`, and so it is built from history in folders of its own.
    """

    def __init__(self, service: Service, kind: str, aggregate: Aggregate | None = None) -> None:
        self.service = service.name
        self.kind = kind
        self.is_main = aggregate is not None
        self.tables = [each for each in service.tables if isinstance(each, StoredTable) and each.kind == kind]
        if any(each.kind == kind for each in service.aggregates):
            self.tables = [each for each in self.tables if each.apart != self.is_main]
        core = ROWS_OF_EVERY_LOG | (ROWS_OF_MATCHES if kind == match.KIND else {})
        self.rows: Rows = (core if self.is_main else {}) | {table.name: table.row for table in self.tables}
        fingerprint = self._fingerprint(aggregate)
        self.tag = "" if fingerprint in _UNTAGGED else f"{self.service}_{fingerprint}"

    def series(self, partition: Partition) -> Series:
        return Series(partition, self.tag)

    def owns(self, series: Series) -> bool:
        return (series.log.kind, series.tag) == (self.kind, self.tag)

    def _fingerprint(self, aggregate: Aggregate | None) -> str:
        shown = aggregate.analysts if aggregate else None
        definition = (
            self.kind,
            shown and (sorted(shown.fields), shown.secret_ids),
            sorted((name, struct_type(row)) for name, row in self.rows.items()),
            sorted(
                (each.name, each.version, sorted(map(type_name, each.events or ()))) for each in self.tables
            ),
        )
        return hashlib.blake2b(repr(definition).encode(), digest_size=6).hexdigest()


class ArrivalGroup(TableGroup):
    """The one stored table that comes from the accounts, and from no service's log."""

    def __init__(self) -> None:
        self.service = self.kind = ARRIVALS.kind
        self.is_main, self.tables, self.rows, self.tag = False, [], ROWS_OF_ARRIVALS, ""


class OwnedView(NamedTuple):
    """`services` are those that wrote some of its SQL."""

    view: View
    services: Sequence[str]


class Catalog:
    def __init__(self, deployment: Deployment) -> None:
        services = _required_first(deployment)
        self.groups = [group for service in services for group in _groups_of(service)]
        self.stored_groups = [*self.groups, ArrivalGroup()]
        self.rows: Rows = {name: row for group in self.stored_groups for name, row in group.rows.items()}
        # In the order in which they can be created.
        self.views = {each.view.name: each for each in _views(services)}
        self.sections: list[Section[Any]] = [section for service in services for section in service.stats]

    def main_group(self, kind: str) -> TableGroup:
        return next(group for group in self.groups if group.kind == kind and group.is_main)


@lru_cache(8)
def catalog_of(deployment: Deployment) -> Catalog:
    return Catalog(deployment)


def _required_first(deployment: Deployment) -> list[Service]:
    """So that a view can read those of the services that its own requires."""
    ordered: list[Service] = []
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name in deployment.services and name not in seen:
            seen.add(name)
            for required in deployment.services[name].requires:
                visit(required)
            ordered.append(deployment.services[name])

    for name in deployment.services:
        visit(name)
    return ordered


def _groups_of(service: Service) -> list[TableGroup]:
    own = {aggregate.kind: aggregate for aggregate in service.aggregates}
    kinds = dict.fromkeys([*own, *(each.kind for each in service.tables if isinstance(each, StoredTable))])
    apart = (TableGroup(service, kind) for kind in own)
    return [
        *(TableGroup(service, kind, own.get(kind)) for kind in kinds),
        *(each for each in apart if each.tables),
    ]


def _views(services: Sequence[Service]) -> Iterator[OwnedView]:
    for view in CORE_VIEWS:
        given = [
            (service.name, each)
            for service in services
            for each in service.tables
            if isinstance(each, Columns) and each.table == view.name
        ]
        for _, columns in given:
            view = _with_columns(view, columns)
        yield OwnedView(view, [name for name, _ in given])
    for service in services:
        for each in service.tables:
            if isinstance(each, View):
                yield OwnedView(each, [service.name])
            elif isinstance(each, StoredTable) and each.listed:
                yield OwnedView(stored_view(each.name, each.holds), [service.name])


def _with_columns(view: View, columns: Columns) -> View:
    selected = {name: f'{expression} AS "{name}"' for name, expression in columns.expressions.items()}
    filled = [selected.pop(name) for name in OPEN_COLUMNS[view.name] if name in selected]
    kept = f"{view.name}.*" + (f" REPLACE ({', '.join(filled)})" if filled else "")
    query = (
        f"SELECT {', '.join([kept, *selected.values()])} FROM ({view.query}) AS {view.name} {columns.join}"
    )
    return View(view.name, view.holds, query)
