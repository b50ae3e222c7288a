"""A service's own tables, as it is added, changed, left out and brought back."""

from dataclasses import replace

import msgspec
import pytest

from runebus.analytics.catalog import catalog_of
from runebus.analytics.screening import Screen
from runebus.analytics.tables.engine import NotBuiltYet, QueryError
from runebus.analytics.tables.lateness import tables_to_read
from runebus.analytics.writing import writer
from runebus.analytics.writing.catching_up import catch_up_tables, rebuild
from runebus.archive.storage import Storage
from runebus.bus.streams.archived import table_files
from runebus.extension import Aggregate, Service
from runebus.extension.tables import Columns, Shown, View
from runebus.host.checks import check_services
from runebus.host.deployment import Deployment
from runebus.host.services import BrokenService
from runebus_contracts.record import StoredRecord
from tests.analytics import polls
from tests.analytics.analyst import DEPLOYMENT, GAMES, RESIGN
from tests.archive.archives import sweep_all
from tests.support.docs import code_blocks
from tests.support.jobs import FEATURES
from tests.support.wire import ANN

_example = {"__name__": __name__}
exec(code_blocks("docs/services/analytics.md", "python")[0], _example)
ENDINGS = _example["SERVICE"]
TURNS = "SELECT turns FROM endings ORDER BY ALL"


def deployed(*added, without=()):
    kept = [service for name, service in DEPLOYMENT.services.items() if name not in without]
    return Deployment([*kept, *added], GAMES)


def endings_with(**changes):
    table, *others = ENDINGS.tables
    return replace(ENDINGS, tables=[replace(table, **changes), *others])


async def files(bus):
    return {name for name, _ in await table_files(await bus.storage())}


@pytest.fixture
async def played(analyst):
    await analyst.play(RESIGN)
    await analyst.play(3, 3, 3)
    await analyst.write()
    return analyst


def test_the_bundled_tables_keep_the_folders_of_the_first_release():
    untagged = {group.kind for group in catalog_of(DEPLOYMENT).groups if not group.tag}
    assert untagged == {"match", "wallet", "album", "profile", "queue", "invitation", "pairing"}


async def test_the_manuals_service_gets_its_tables_from_the_archive(played):
    await sweep_all(played.bus)
    played.deployment = deployed(ENDINGS)
    assert await played.ask(TURNS) == [(1,), (3,)]
    assert await played.stored("SELECT turns FROM early_endings") == [(1,)]
    assert await played.stored("SELECT ended_early FROM matches ORDER BY moves") == [(True,), (False,)]
    assert [each.matches for each in (await played.stats()).endings] == [1, 1]
    assert (await played.stats(since=2**45)).endings == []


async def test_a_new_table_is_never_read_in_part_and_holds_up_no_other(played, monkeypatch):
    played.deployment, write, seen = deployed(ENDINGS), Storage.write, []

    async def look():
        assert await played.stored("SELECT count(*) FROM records") == [(6,)]
        try:
            seen.append(await played.stored(TURNS))
        except NotBuiltYet:
            seen.append("not yet")

    async def write_and_look(*arguments):
        await write(*arguments)
        await look()

    await look()
    monkeypatch.setattr(writer, "MAX_NEW_BYTES", 1)
    monkeypatch.setattr(Storage, "write", write_and_look)
    await played.write()
    assert seen == ["not yet"] * 3 + [[(1,), (3,)]]


async def test_a_new_kind_with_history_is_not_read_as_empty(played):
    await played.bus.redis.xadd("rb:{poll.0}:log", {"json": "{}"})
    played.deployment = deployed(polls.SERVICE)
    await tables_to_read(played.bus, played.deployment)
    with pytest.raises(NotBuiltYet, match=r"poll\.0"):
        await played.stored("FROM votes")


async def test_a_table_is_built_again_when_its_version_or_its_columns_change(played):
    ending, shorter = _example["Ending"], msgspec.defstruct("Shorter", [("match", str), ("turns", float)])

    async def doubled(record, store):
        yield ending(record.stream, record.at, "", 2 * record.version)

    async def halved(record, store):
        yield shorter(record.stream, record.version / 2)

    for service, turns in (
        (ENDINGS, [(1,), (3,)]),
        (endings_with(rows=doubled, version=2), [(4,), (8,)]),
        (endings_with(rows=halved, row=shorter), [(1.0,), (2.0,)]),
    ):
        played.deployment = deployed(service)
        assert await played.ask(TURNS) == turns


async def test_a_faulty_table_is_named_and_stops_no_other(played):
    async def faulty(record, store):
        yield 1 / 0

    played.deployment = deployed(endings_with(rows=faulty))
    await played.play(RESIGN)
    [fault] = await catch_up_tables(played.bus, played.deployment, lambda: None)
    assert "the table endings of the service endings fails on entry" in fault
    assert await played.stored("SELECT count(*) FROM seats") == [(6,)]
    with pytest.raises(NotBuiltYet):
        await played.stored(TURNS)

    played.deployment = deployed(Service("typo", tables=[View("oops", "", "FROM nowhere")]))
    with pytest.raises(QueryError, match="the table oops has faulty SQL from typo"):
        await played.stored("FROM matches")


async def test_features_that_are_left_out_show_nowhere_and_lose_nothing(played):
    await played.client.send("wallet.0.ann", {"type": "claim_daily"}, actor=ANN)
    await played.write()
    before, stored = await played.everything(), await files(played.bus)
    assert "wallet" in await played.all_that_is_shown()

    played.deployment = bare = deployed(without=FEATURES)
    assert await played.ask("SELECT DISTINCT kind FROM records") == [("match",)]
    assert await played.stored("SELECT DISTINCT payout, voided FROM seats JOIN matches USING (match)") == [
        (None, False)
    ]
    assert not {"movements", "supply", "pulls", "tickets"} & {
        name for (name,) in await played.stored("SHOW TABLES")
    }
    assert not {"runes", "pulls", "queues"} & msgspec.to_builtins(await played.stats()).keys()
    assert await files(played.bus) == stored

    await rebuild(played.bus, bare, lambda: None)
    played.deployment = DEPLOYMENT
    await played.write()
    assert await played.everything() == before


def screened(deployment, kind, correlation=""):
    events = msgspec.Raw(b'[{"type": "voted", "choice": "a", "note": "b"}]')
    record = StoredRecord(1, "c", f"{kind}.0.a", ANN, 1, 0, correlation, {"type": "vote"}, events)
    return Screen(deployment).safe(kind, record)


def test_a_kind_shows_only_its_types_until_fields_are_named():
    safe = screened(deployed(Service("polls", aggregates=[Aggregate(polls.POLL)])), "poll")
    assert (safe.command, safe.events) == ("vote", [{"type": "voted"}])
    assert screened(deployed(polls.SERVICE), "poll").events == [{"type": "voted", "choice": "a"}]


@pytest.mark.parametrize("without", [(), ("matchmaking",)])
def test_a_secret_id_stays_hidden_when_its_service_is_left_out(without):
    assert (
        screened(deployed(without=without), "match", "invitation.0.code@2").correlation
        == "invitation.0.hidden@2"
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tables": [View("pulls", "", "")]}, "clashes with gacha: both have the table pulls"),
        ({"tables": [View("starts", "", "")]}, "clashes with Runebus: both have the table starts"),
        ({"tables": [Columns("seats", {"stake": "1"})]}, "ledger: both have the column seats.stake"),
        ({"tables": [Columns("seats", {"won": "1"})]}, "Runebus: both have the column seats.won"),
        ({"tables": [Columns("moves", {"x": "1"})]}, "only matches and seats take them"),
        ({"tables": [View("My votes", "", "")]}, "has the table 'My votes'"),
        ({"tables": polls.VOTES}, "needs a list of StoredTable"),
        ({"tables": [replace(polls.VOTES, kind="guild")]}, "from the kind guild, which no service has"),
        (
            {"tables": [replace(polls.VOTES, row=msgspec.defstruct("Row", [("a", dict)]))]},
            "the column a must be",
        ),
        ({"stats": [replace(ENDINGS.stats[0], name="runes")]}, "both have the section of stats runes"),
        ({"stats": [replace(ENDINGS.stats[0], name="games")]}, "both have the section of stats games"),
        ({"aggregates": [Aggregate(polls.POLL, analysts=Shown("choice"))]}, "a list of fields"),
    ],
)
def test_tables_that_clash_or_are_malformed_are_refused_by_name(changes, cause):
    with pytest.raises(BrokenService, match=f"the service polls .*{cause}"):
        check_services([*DEPLOYMENT.services.values(), replace(polls.SERVICE, **changes)], ())
