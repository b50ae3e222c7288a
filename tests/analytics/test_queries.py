import asyncio
import csv
import json

import duckdb
import pytest

from runebus.analytics.export import export
from runebus.analytics.spreadsheet import keep_as_text
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import Limits, QueryError
from runebus.analytics.tables.query import ask
from runebus.archive.storage import Storage
from runebus.errors import RunebusError
from runebus_contracts import ledger
from tests.analytics.analyst import DEPLOYMENT, VIEWS

ENDLESS = "SELECT count(*) FROM range(1000000000000) a WHERE hash(range) = 1"


@pytest.fixture
def empty(tmp_path):
    return Tables(DEPLOYMENT, Storage(str(tmp_path / "archive")))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "one query, not 0"),
        ("SELECT 1; SELECT 2", "one query, not 2"),
        ("SELEC 1", "syntax error"),
        ("FROM nothing", "nothing does not exist"),
        ("SELECT '\udcff'", "UTF-8"),
        ("SELECT 1" + " " * 100_000, "100,000 characters"),
        ("DROP VIEW matches", "only a query that reads"),
        ("SET enable_external_access = true", "only a query that reads"),
        ("INSTALL httpfs", "only a query that reads"),
        ("ATTACH '{folder}/new.db'", "only a query that reads"),
        ("EXPLAIN ANALYZE COPY matches TO '{folder}/new.csv'", "only a query that reads"),
        ("FROM read_text('{folder}/private.csv')", "disabled by configuration"),
        ("FROM '{folder}/private.csv'", "disabled by configuration"),
        ("FROM glob('{folder}/*')", "disabled by configuration"),
        ("FROM read_blob('runebus://runebus-archive.id')", "disabled by configuration"),
    ],
    ids=lambda value: ascii(value[:30]),
)
async def test_a_query_that_is_bad_or_reaches_outside_the_tables_is_refused_by_name(
    empty, tmp_path, query, cause
):
    (tmp_path / "private.csv").write_text("a\n1\n")
    with pytest.raises(QueryError, match=cause):
        await ask(empty, query.format(folder=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["private.csv"]


async def test_a_query_cannot_write_through_a_table_function(analyst, tmp_path):
    await analyst.play(9)
    before, tables = await analyst.rebuilt(), await analyst.tables()
    [part] = await analyst.parts()
    for target in (tmp_path / "log.csv", f"runebus://{part.name}"):
        with pytest.raises(QueryError):
            await ask(
                tables,
                f"FROM enable_logging(storage = 'file', storage_path = '{target}', storage_buffer_size = 0)",
            )
    assert not (tmp_path / "log.csv").exists()
    assert await analyst.everything() == before


async def test_time_memory_and_rows_are_limited(empty):
    with pytest.raises(QueryError, match=r"stopped after its 0\.2 s"):
        await ask(empty, ENDLESS, limits=Limits(seconds=0.2))
    with pytest.raises(QueryError, match="more than its 64 MiB"):
        await ask(empty, "SELECT len(list(range)) FROM range(100000000)", limits=Limits(megabytes=64))
    assert (await ask(empty, "FROM range(1000000000000)", 2))[1:] == ([[0], [1]], True)
    assert not (await ask(empty, "FROM range(2)", 2)).has_more


async def test_a_query_leaves_the_loop_free_and_ends_when_it_is_cancelled(empty):
    query = asyncio.create_task(ask(empty, ENDLESS, limits=Limits(seconds=3_600)))
    await asyncio.sleep(0.3)
    query.cancel()
    with pytest.raises(asyncio.CancelledError):
        await query


async def test_every_column_can_be_named_without_quotes(empty):
    columns = (
        await ask(
            empty,
            "SELECT table_name, list(column_name) FROM duckdb_columns "
            "WHERE schema_name = 'main' AND NOT internal GROUP BY ALL",
        )
    ).rows
    assert {table for table, _ in columns} == set(VIEWS)
    counts = ", ".join(
        f"(SELECT count(*) FROM (SELECT {', '.join(names)} FROM {table}))" for table, names in columns
    )
    assert (await ask(empty, f"SELECT {counts}")).rows == [[0] * len(VIEWS)]


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "+cmd",
        "-x",
        "@a",
        "\t=a",
        " =a",
        "\uff1da",
        "'q",
        "007",
        "1e5",
        "1/2",
        "MAR1",
        "3 Sept",
        "true",
        "5%",
        "1:30 PM",
    ],
)
def test_text_that_a_spreadsheet_would_change_is_marked(text):
    assert keep_as_text(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["", "fire", "player.0.x7", "match.0.123", "March", "a=b", "2 knights", "étoile"]
)
def test_other_text_is_left_alone(text):
    assert keep_as_text(text) == text


async def test_each_format_holds_the_same_rows_and_csv_keeps_text_as_text(analyst, client, tmp_path):
    reasons = ['=HYPERLINK("x")', 'a;=1,"b"\nc é', "007"]
    for reason in reasons:
        assert (await client.send("wallet.0.ann", ledger.CorrectRunes("debit", 5, reason))).ok
    await analyst.write()
    query = "SELECT reason, amount, time FROM movements WHERE amount < 0 ORDER BY version; -- a comment"
    for form in ("parquet", "jsonl", "csv"):
        path = tmp_path / f"it's.{form}"
        assert await export(await analyst.tables(), {path: query}, form, Limits()) == {path: 3}

    parquet = duckdb.execute("FROM read_parquet(?)", [str(tmp_path / "it's.parquet")]).fetchall()
    lines = [json.loads(line) for line in (tmp_path / "it's.jsonl").read_text().splitlines()]
    with (tmp_path / "it's.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = list(csv.DictReader(file))
    assert (
        [row[:2] for row in parquet]
        == [(row["reason"], row["amount"]) for row in lines]
        == [(r, -5) for r in reasons]
    )
    assert [(row["reason"], row["amount"]) for row in cells] == [
        (f"'{reasons[0]}", "-5"),
        (reasons[1], "-5"),
        ("'007", "-5"),
    ]
    assert lines[0]["time"].endswith("Z")


async def test_a_failed_export_leaves_the_old_file(empty, tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(QueryError, match="midway"):
        await export(
            empty, {path: "SELECT if(range < 300000, 1, error('midway')) FROM range(400000)"}, "csv", Limits()
        )
    with pytest.raises(RunebusError, match="can't write"):
        await export(empty, {path / "inside.csv": "FROM matches"}, "csv", Limits())
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]
