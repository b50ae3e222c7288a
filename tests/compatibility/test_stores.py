"""Every release's store opens whole in this version, and plays on. Never edit a store to make these pass."""

import asyncio
import json
import tarfile
import time

import msgspec
import pytest
from redis.asyncio import Redis

from runebus.analytics.arrivals import ARRIVALS
from runebus.analytics.catalog import TableGroup
from runebus.client import BusClient, Refused
from runebus.client.gateway import GatewayClient
from runebus.host.deployment import find_deployment
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.answers import losses, read_answers
from tests.compatibility.command_line import ask, cli
from tests.compatibility.completeness import gaps
from tests.compatibility.driving import PASSWORD, STORES, accepted, event_in, every_service, order
from tests.compatibility.playing import PlayedMatch
from tests.compatibility.resting import archive_the_idle
from tests.compatibility.stage import Stage
from tests.compatibility.topics import TOPICS, sign_in

# In the data directory, the audit reads every stream and every file of the archive.
ASKED_OF_THE_DIRECTORY = ("audit", "matches", "player")


@pytest.fixture(params=sorted(STORES.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def archive(release, url, tmp_path):
    """Restores the backup into the store at `url`."""
    cli("restore", release / "store.backup", "--redis", url, "--archive", tmp_path / "archive")
    return tmp_path / "archive"


def lost_answers(answers, *store):
    assert answers
    lost = {words: next(losses(then, ask(*words, *store)), None) for words, then in answers.items()}
    return "\n".join(f"runebus {' '.join(words)}: {loss}" for words, loss in lost.items() if loss)


def test_the_first_releases_store_is_kept():
    assert (STORES / "0.1.0" / "store.backup").exists()


def test_an_answer_may_gain_fields_and_nothing_else():
    then = {"units": [{"hp": 3}], "winner": None}
    assert list(losses(then, {"units": [{"hp": 3, "mana": 0}], "winner": None, "round": 1})) == []
    assert list(losses(then, {"units": [{"hp": 4}, {}]})) == [
        "$.units[0].hp was 3, and is 4",
        "$.units[1] was missing, and is {}",
        "$.winner was None, and is missing",
    ]


def test_a_store_is_not_written_without_each_installed_kind_event_and_key():
    found = gaps(find_deployment(), {"wallet.wallet_opened", "report.report_expired"}, set())
    assert {
        "there is no stream of the kind tournament",
        "there is no event wallet.runes_credited",
        "there is no key rb:{webhooks}:endpoints",
        "report.report_expired needn't be in LEFT_OUT",
    } <= set(found)
    assert [each for each in found if each.endswith(("kind wallet", "wallet_opened", "period_checked"))] == []


def test_a_restored_backup_gives_every_answer_that_it_gave_when_it_was_written(release, url, archive):
    tables = sorted(archive.rglob("*.parquet"))
    (folder,) = {table.parents[1] for table in tables}

    assert lost_answers(read_answers(release), "--redis", url) == ""
    # So they were read as they are, unless a later layout was built beside them.
    # Only the tables that have been added `apart`, and the arrivals, get files of their own.
    services = find_deployment().services.values()
    apart = {TableGroup(each, aggregate.kind).tag for each in services for aggregate in each.aggregates}
    now = set(folder.rglob("*.parquet"))
    assert now >= set(tables)
    added = {file.parent.name for file in now - set(tables)} - {str(ARRIVALS)}
    assert {name.rpartition(".")[2] for name in added} <= apart
    # Its accounts have their first visits, though it counted none.
    arrived = ask("sql", "SELECT player FROM first_visits WHERE has_arrival", "--redis", url)
    players = json.loads((release / "facts.json").read_text())["players"]
    assert {players["test-ann"], players["test-bob"]} <= {row["player"] for row in arrived[0]}


def test_a_data_directory_opens_in_another_place(release, tmp_path):
    with tarfile.open(release / "data.tar.xz") as tar:
        for entry in tar:
            (path := tmp_path / entry.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(tar.extractfile(entry).read())
    answers = {
        words: then for words, then in read_answers(release).items() if words[0] in ASKED_OF_THE_DIRECTORY
    }

    assert lost_answers(answers, "--data", tmp_path) == ""


@pytest.mark.usefixtures("archive")
def test_the_audit_decides_every_record_of_the_release_again(url):
    (report,) = ask("audit", "--redis", url)
    assert (report["ok"], report["folded_only"], report["redecided"] > 300) == (True, 0, True)


def test_saved_receipts_and_an_exported_match_need_no_store(release):
    (verdicts,) = ask("verify-pull", release / "receipts.json")
    assert {verdict["ok"] for verdict in verdicts} == {True}

    steps = ask("replay", release / "match.runebus")
    assert list(losses(read_answers(release)["replay", steps[0]["stream"]], steps)) == []


@pytest.mark.usefixtures("archive")
@pytest.mark.parametrize("after_a_rest", [False, True])
def test_its_players_log_in_and_play_on(release, url, after_a_rest):
    facts = json.loads((release / "facts.json").read_text())
    if after_a_rest:
        assert asyncio.run(archive_the_idle(url)) >= {"wallet", "album", "profile"}
        answers = read_answers(release)
        personal = {words: answers[words] for words in answers if words[0] in ("ledger", "album", "profile")}
        assert lost_answers(personal, "--redis", url) == ""

    async def carry_on(gateway):
        async with BusClient(url, timeout=60) as client, Redis.from_url(url) as redis:
            await logins_are_as_they_were(gateway, facts)
            await retries_get_their_first_outcomes(client, facts)
            await a_waiting_command_is_decided(client, facts["waiting"])
            await a_pull_is_paid_for_and_delivered(client, facts["players"]["test-ann"])
            await asyncio.gather(*(a_match_plays_to_its_end(client, redis, **each) for each in facts["live"]))
            await event_in(client, pairing_of(facts["staked"]), "pairing_settled")
            # 0.1.0 had none.
            for name, own in facts.get("topics", {}).items():
                if hasattr(TOPICS[name], "carry_on"):
                    await TOPICS[name].carry_on(Stage(url, client, gateway, facts["cast"]), own)

    with every_service("--redis", url, *sign_in.FLAGS) as gateway:
        asyncio.run(carry_on(gateway))

    (report,) = ask("audit", "--redis", url)
    assert (report["figures"]["runes_held"], report["figures"]["runes_in_escrow"]) == (0, 0)


async def logins_are_as_they_were(gateway, facts):
    players, guest = facts["players"], facts["guest_login"]
    async with GatewayClient(gateway, timeout=60) as client:
        # No login can be made to last longer than ten years.
        if time.time() < guest["lasts_until"]:
            login = await client.request("POST", "/v1/tokens", {"refresh_token": guest["refresh_token"]})
            assert login["account"]["actor"] == players["guest"]
        assert (await client.log_in("test-ann", PASSWORD)).account.actor == players["test-ann"]
        for name, code in (("test-erased", "bad_login"), ("test-suspended", "suspended")):
            with pytest.raises(Refused, match=code):
                await client.log_in(name, PASSWORD)
        await client.log_in("test-operator", PASSWORD)
        login = await client.request("POST", "/v1/operator/logins", {"external_id": "test-studio-1"})
        assert login["account"]["actor"] == players["external"]


async def retries_get_their_first_outcomes(client, facts):
    for retry in facts["retries"]:
        record = await client.send(**retry["sent"])
        assert list(losses(retry["outcome"], msgspec.to_builtins(record))) == []


async def a_waiting_command_is_decided(client, envelope):
    await event_in(client, envelope["stream"], "runes_credited", amount=envelope["command"]["amount"])


async def a_pull_is_paid_for_and_delivered(client, player):
    wallet = stream_of(player, "wallet")
    events = [event for record in await client.read(wallet) for event in record.events]
    balance = [event["balance"] for event in events if event["type"].startswith("runes_")][-1]

    pull = {"type": "pull", "banner": "standard", "seed": "later"}
    delivery = await order(client, player, pull, "pull_delivered")

    debit = await event_in(client, wallet, "runes_debited", cause=delivery["order"])
    assert (debit["amount"], debit["balance"], len(delivery["cards"])) == (5_000, balance - 5_000, 5)


async def a_match_plays_to_its_end(client, redis, match, may_redo):
    if may_redo is not None:
        await accepted(client, match, {"type": "redo"}, actor=may_redo)
    live = await PlayedMatch.open(client, redis, match)
    await live.play()
    # The years for which the store lay unused are an outage, and cost nobody a turn.
    events = [event["type"] for record in await client.read(match) for event in record.events]
    assert events[-1] == "match_finished"
    assert "match_timed_out" not in events
