"""Names that stores, dashboards and bookmarks depend on, though no program imports them."""

import json
from pathlib import Path

import duckdb
import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from tests.compatibility.answers import losses
from tests.compatibility.command_line import ask, cli
from tests.compatibility.driving import STORES
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import PATIENCE_SECONDS, wait_until

LOGS = (
    "album board gift inbox inventory invitation match pairing party payer payment profile queue report "
    "rewards social tournament wallet"
)
# An observer's cursor is stored under its name, so a new name would follow the log again from its start.
OBSERVERS = {
    **dict.fromkeys(("analytics", "boards", "webhooks"), LOGS),
    "analytics.gacha": "album",
    "analytics.ledger": "wallet",
    "analytics.matchmaking": "profile",
    "board_closing": "board",
    "board_ranks": "board",
    "gacha": "album wallet",
    "inventory": "inventory wallet",
    "inventory_packs": "inventory",
    "leaderboards": "accounts profile",
    "matchmaking": "accounts album inventory invitation match pairing party profile queue social wallet",
    "notifications": "accounts inventory match profile social tournament",
    "payments": "album inventory payment wallet",
    "rewards": "pairing profile rewards",
    "social": "accounts profile report social",
    "swiss_rounds": "tournament",
    "tournaments": "pairing tournament wallet",
}
# A hash changes with its content, and must not with the code that reads it.
CONTENT = {
    "army": "5a1d3fd9b3aa0dc8e439c6d0ff2184d2092efd88bdcf50ae58bf277b3a85b984",
    "elementar": "b92455b00edee2d25bf9353e7dbb110a32eb10eb96126dc418760d4594b2c24e",
    "inventory": "659a0cfc4103b50a1c287f5972a704e0a75774e0712e61b4bf6135a19aac9f33",
    "leaderboards": "c2655e7be8809fb67d82c747df24ba4f75b30186fb84684fa83f72a830e3b05e",
    "ledger": "e8c7f51b5977800be472403cce138af3acbcde23bb05a7eb57a9076ed95fe336",
    "matchmaking": "ede6dc0642d3d2650ffab51e3cf43bbc61bb92110713c21963751db6a20c9f88",
    "payments": "9d5846a5e7485234e36287f32e65e5a26f72f42c4d693ea3077600370820b255",
    "rewards": "b9c4a0e597772b7689999c1b3fc24e98f32298577872f645eb79ba58aedd87a4",
    "shop": "68417414e40e85aa3661b32f4c8eacd0129ee4d1a88fd6324e416d73f11fbd52",
    "tcg": "4b2bac75357cb196befa129b6109dec3a5f51b52278d744075206fc0379d3adf",
}
METRICS = {
    "commands_total": "kind outcome",
    **dict.fromkeys(
        ("batch_entries_count", "batch_seconds_count", "partitions_held", "duty_healthy"), "duty"
    ),
    **dict.fromkeys(("lag_seconds", "backlog_entries", "served"), "duty partition"),
    **dict.fromkeys(("store_up", "dead_letters", "stuck_sagas", "store_warnings"), ""),
    **dict.fromkeys(("store_memory_bytes", "store_max_memory_bytes", "problems"), ""),
}
URLS = (
    "/",
    "/console",
    "/client/runebus.js",
    "/client/types.d.ts",
    "/ui/dom.js",
    "/ui/helpers.js",
    "/ui/console-helpers.js",
    "/ui/theme.css",
    "/healthz",
    "/readyz",
)
# By table, the columns that the last release's `runebus tables --json` gave.
TABLES = json.loads((Path(__file__).parent / "tables.json").read_text())


@pytest.fixture
def restored(url, tmp_path):
    cli("restore", STORES / "0.1.0" / "store.backup", "--redis", url, "--archive", tmp_path)
    return url


def test_the_bundled_content_keeps_its_names_and_hashes():
    assert {each["name"]: each["content"] for each in ask("content", "check")}.items() >= CONTENT.items()


@pytest.mark.long
def test_a_running_system_keeps_its_duties_metrics_and_urls(restored):
    wanted = {f"{name}.{kind}" for name, kinds in OBSERVERS.items() for kind in kinds.split()}
    wanted |= {*LOGS.split(), "archive"}
    with Redis.from_url(restored) as redis:
        cursors = {key for key in redis.scan_iter() if b":reader:" in key}
        with until_ready(*RUNEBUS, "up", "--port", 0, "--metrics-port", 0, "--redis", restored) as up:
            addresses = dict(word.split("=", 1) for word in up.ready.split()[1:])
            web = httpx.Client(base_url=addresses["http"], timeout=PATIENCE_SECONDS, follow_redirects=True)

            def served():
                (status,) = ask("status", "--redis", restored)
                return {duty["duty"] for duty in status["duties"] if duty["owner"] and not duty["backlog"]}

            wait_until(lambda: served() >= wanted)
            wait_until(lambda: all(web.get(url).status_code == 200 for url in URLS))
            families = text_string_to_metric_families(web.get(addresses["metrics"] + "/metrics").text)
        # The store has a command waiting on wallet.0, so each cursor on its log has had to move.
        (newest,) = redis.xrevrange("rb:{wallet.0}:log", count=1)
        on_wallets = {redis.hget(key, "cursor") for key in cursors if key.startswith(b"rb:{wallet.0}")}
        assert on_wallets == {newest[0]}

    exposed = {each.name: " ".join(sorted(each.labels)) for family in families for each in family.samples}
    assert exposed.items() >= {f"runebus_{name}": labels for name, labels in METRICS.items()}.items()


def test_the_tables_and_their_files_keep_their_columns(restored, tmp_path):
    def file_columns():
        schema = "SELECT name, type FROM parquet_schema(?)"
        return {
            (file.parent.name, column)
            for file in tmp_path.rglob("*.parquet")
            for column in duckdb.execute(schema, [str(file)]).fetchall()
        }

    then = file_columns()
    for file in list(tmp_path.rglob("*.parquet")):
        file.unlink()
    cli("tables", "rebuild", "--redis", restored)
    (now,) = ask("tables", "--redis", restored)

    assert list(losses(TABLES, {table["name"]: table["columns"] for table in now["tables"]})) == []
    assert then
    assert file_columns() >= then
