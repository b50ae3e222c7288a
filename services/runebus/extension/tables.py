"""What a service gives analysts: tables, views and sections of `runebus stats`.

docs/services/analytics.md explains each part.
"""

from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NewType, Protocol, TypeVar

from msgspec import Struct

from runebus.extension.store import Store
from runebus_contracts.messages import Event
from runebus_contracts.record import Record
from runebus_domain.kernel.intervals import Rate
from runebus_domain.kernel.text import Text

__all__ = [
    "Columns",
    "Json",
    "Query",
    "Rate",
    "Section",
    "Shown",
    "Spread",
    "StoredTable",
    "TextTable",
    "Time",
    "View",
    "day_table",
    "rate_text",
]

F = TypeVar("F")

# A column of ms since 1970, which analysts see as a timestamp.
Time = NewType("Time", int)
# A column of JSON text, which analysts can look into.
Json = NewType("Json", str)

DAYS_SHOWN = 14


@dataclass(frozen=True)
class Shown:
    """The fields of a kind's events that analysts may see. Every other field is hidden."""

    fields: Collection[str] = ()
    _: KW_ONLY
    # A stream's id is itself a secret, and reads `<kind>.<partition>.hidden` in every log.
    secret_ids: bool = False
    # More fields, which no event had before they were listed here. So nothing is built again for them.
    added: Collection[str] = ()


@dataclass(frozen=True)
class StoredTable:
    """Stored rows, made from each accepted record of `kind`. They are not screened, so leave secrets out."""

    name: str
    holds: str
    _: KW_ONLY
    row: type[Struct]
    kind: str
    # It must give the same rows whenever it runs, so it may read only history up to the record.
    rows: Callable[[Record, Store], AsyncIterator[Struct]]
    # Only records that hold one of these. By default, all.
    events: Collection[type[Event]] | None = None
    # Raise it when `rows` changes, and the table is built again. A change of columns needs no raise.
    version: int = 1
    # False for one that only views read, as `stored.<name>`.
    listed: bool = True
    # On the service's own log: keep it in files apart, so that adding it leaves the others' in use.
    apart: bool = False


@dataclass(frozen=True)
class View:
    """A query, over the core's tables, the service's earlier ones and those of the services it requires."""

    name: str
    holds: str
    query: str


@dataclass(frozen=True)
class Columns:
    """Columns that a service gives to `matches` or `seats`, each as an expression over the table's row."""

    table: str
    expressions: Mapping[str, str]
    _: KW_ONLY
    # A LEFT JOIN that the expressions need. It must find at most one row.
    join: str = ""


class Query(Protocol):
    def __call__(self, sql: str) -> list[tuple[Any, ...]]:
        """The rows. `$game`, `$mode`, `$since`, `$bots`, `$forks` and `$top` are the report's filters."""


@dataclass(frozen=True)
class TextTable:
    """Printed in aligned columns. An integer gets thousands separators."""

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Section(Generic[F]):
    """A part of `runebus stats`. Its `name` is its heading, and its key in the JSON."""

    name: str
    _: KW_ONLY
    # The type that `figures` returns, for the contracts.
    shape: type[F]
    figures: Callable[[Query], F]
    text: Callable[[F], Iterable[Text | TextTable]]


class Spread(Struct, frozen=True):
    mean: float
    median: float
    p90: float
    most: float

    @staticmethod
    def sql(column: str) -> str:
        """An aggregate that gives the fields as one list."""
        return f"[avg({column}), median({column}), quantile_cont({column}, 0.9), max({column})]::DOUBLE[]"

    def __str__(self) -> str:
        middle = f"mean {self.mean:,.1f}, median {self.median:,.1f}"
        return f"{middle}, 90% within {self.p90:,.1f}, most {self.most:,.1f}"


def rate_text(rate: Rate, places: int = 1) -> str:
    """A rate with its interval."""
    if rate.rate is None:
        return "-"
    return f"{rate.rate:.{places}%} ({rate.low:.{places}%} to {rate.high:.{places}%})"


def day_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[Text | TextTable]:
    """The last two weeks of a table that has a row for each day."""
    yield ""
    yield TextTable(headings, rows[-DAYS_SHOWN:])
    if len(rows) > DAYS_SHOWN:
        yield f"These are the last {DAYS_SHOWN} of {len(rows):,} days; --json has them all."
