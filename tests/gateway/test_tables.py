import csv

from runebus.analytics.writing.catching_up import catch_up_tables
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from tests.support.gateway import bearer, code, new_login


async def test_an_analyst_downloads_any_table_whole(gateway, http, client, worker, url, redis, tmp_path):
    streams = [await client.create_match("tally", ["a", "b"]) for _ in range(3)]
    bus = Bus(url, redis, BusSettings(), data=tmp_path)
    assert await catch_up_tables(bus, gateway.deployment, lambda: None) == []
    http.headers.update(bearer(await new_login(gateway, "analyst")))

    answer = await http.get("/v1/analyst/tables/matches")

    assert answer.headers["content-disposition"] == 'attachment; filename="matches.csv"'
    rows = csv.DictReader(answer.content.decode("utf-8-sig").splitlines())
    assert sorted(row["match"] for row in rows) == sorted(streams)
    names = {table["name"] for table in (await http.get("/v1/analyst/tables")).json()}
    assert {"matches", "funnel", "movements"} <= names
    for name in ("stored.starts", "duckdb_settings()", "Matches"):
        assert code(await http.get(f"/v1/analyst/tables/{name}")) == "not_found"
