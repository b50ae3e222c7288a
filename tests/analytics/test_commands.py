import asyncio
import json
import subprocess
import sys
from contextlib import aclosing

import pytest

from runebus.analytics.feed import AnalystFeed
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.query import ask
from runebus.archive.storage import Storage
from tests.analytics.analyst import DEPLOYMENT, VIEWS
from tests.support.docs import code_blocks
from tests.support.processes import ROOT, json_lines, runebus
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, LOG, publish


@pytest.mark.long
def test_the_commands_are_up_to_date_after_the_demo_alone(url, tmp_path):
    def cli(*arguments, **options):
        return runebus(*arguments, "--redis", url, "--data", tmp_path, **options)

    assert "No data yet" in cli("stats").stdout
    cli("demo", "--seed", 1)
    report = cli("stats", "--bots").stdout
    assert all(words in report for words in ("Matches of elementar", "Faction", "undos 1, redos 1"))
    assert json.loads(cli("stats", "--json").stdout)["left_out"]["bots"] == 1

    tail = json_lines(cli("tail", "--history", "--no-follow", "--json").stdout)
    assert tail[0]["events"][0]["seed"] is None
    assert json.loads(cli("tables", "rebuild", "--json").stdout) == {"records": len(tail)}
    files = json.loads(cli("export", tmp_path / "out", "--format", "csv", "--json").stdout)
    assert (len(files), files[0]["rows"]) == (len(VIEWS), len(tail))
    assert "--overwrite" in cli("export", tmp_path / "out/moves.csv", "--table", "moves", status=1).stderr
    assert "ends in one of" in cli("export", tmp_path / "moves.xlsx", "--table", "moves", status=1).stderr

    archive = json.loads(cli("tables", "--json").stdout)["archive"]
    query = (
        "\ufeff-- saved on Windows\r\nSELECT game, bot_seats, 1 AS game FROM matches WHERE game <> 'tcg';\r\n"
    )
    answer = runebus("sql", "-", "--json", "--offline", "--archive", archive, stdin=query)
    assert json.loads(answer.stdout) == [{"game": "elementar", "bot_seats": [0, 1], "game_": 1}]


def test_no_command_loads_duckdb_before_it_queries():
    script = "import sys, runebus.cli.main as m; m.build_app(); sys.exit('duckdb' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


async def test_the_feed_follows_new_records_and_partitions_and_resumes_without_a_gap(analyst, client, redis):
    await analyst.play()
    await publish(redis, b"junk")
    async with aclosing(AnalystFeed(redis, DEPLOYMENT).follow(["match"], since=0)) as feed:
        first, junk = await anext(feed), await anext(feed)
        assert (first.record.command, junk.record.error) == ("create_match", "bad_json")
        await redis.set("rb:partitions", 2)
        await client.send("match.1.new", {"type": "create_match", "game": "tally", "seats": [ANN, BOB]})
        assert (await anext(feed)).record.stream == "match.1.new"
    async with aclosing(
        AnalystFeed(redis, DEPLOYMENT).follow(["match"], after={first.partition: first.entry})
    ) as feed:
        assert await anext(feed) == junk


async def test_the_example_consumer_prints_results_with_faststream_alone(analyst, url, redis):
    example = ROOT / "examples/consumer.py"
    assert len(example.read_text().splitlines()) <= 20
    assert "runebus" not in example.read_text()
    await analyst.play()
    with subprocess.Popen([sys.executable, example, url], stdout=subprocess.PIPE, text=True) as consumer:
        try:
            await eventually(lambda: redis.xinfo_groups(LOG))
            await publish(redis, b"junk")
            match = await analyst.play(1, 9)
            lines = iter(consumer.stdout.readline, "")
            assert (
                await asyncio.to_thread(next, (line for line in lines if match in line))
                == f"{match} goal [1, 2]\n"
            )
        finally:
            consumer.kill()


async def test_the_manual_names_every_column_and_its_queries_run(tmp_path):
    tables, page = (
        Tables(DEPLOYMENT, Storage(str(tmp_path))),
        (ROOT / "docs/analysts/analytics.md").read_text(),
    )
    for table in VIEWS:
        [line] = [line for line in page.splitlines() if line.startswith(f"| `{table}` |")]
        columns = (await ask(tables, f"FROM {table}")).columns
        assert [name for name in columns if f"`{name}`" not in line] == []
    assert [
        (await ask(tables, query)).rows for query in code_blocks("docs/analysts/analytics.md", "sql")
    ] == [[]] * 4
