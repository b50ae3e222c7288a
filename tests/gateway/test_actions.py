"""How any action is run: once, within support's limits, and on record."""

import asyncio
import base64
import json
import os
import re
import sys
import types
from dataclasses import replace

import pytest

from runebus.extension import OWNER, Aggregate, RunebusError, SeenBy, Service
from runebus.features.social.service import SERVICE as SOCIAL
from runebus.gateway.accounts import directory
from runebus.gateway.actions import log, runner
from runebus.gateway.actions.catalogue import actions_of
from runebus.host.checks import check_services
from runebus.host.deployment import Deployment
from runebus.host.running import hosting
from runebus.host.services import BrokenService
from runebus_contracts import gateway_keys, social
from runebus_contracts.players import stream_of
from tests.support.actions import act, logged
from tests.support.docs import code_blocks
from tests.support.gateway import bearer, code, gateway_on, http_client, new_login
from tests.support.jobs import jobs_of
from tests.support.processes import runebus

PASSWORD = "correct horse"


@pytest.fixture
async def support(gateway):
    return await new_login(gateway, "support")


@pytest.fixture
async def margit(gateway):
    return (await gateway.logins.directory.create("Margit Fell", PASSWORD)).actor


async def grants_to(client, actor):
    records = await client.read(stream_of(actor, "wallet"))
    return [each.command["amount"] for each in records if each.command["type"] == "grant_runes"]


async def test_clicks_at_once_and_later_are_one_grant_and_one_entry(http, services, client, operator, margit):
    answers = await asyncio.gather(
        *(act(http, operator, "grant", margit, id="a", amount=5) for _ in range(3))
    )
    answers.append(await act(http, operator, "grant", margit, id="a", amount=5))
    assert sorted(each.json()["repeated"] for each in answers) == [False, True, True, True]
    assert {each.json()["text"] for each in answers} == {"Margit Fell got 5 runes, and has 10,005."}
    assert code(await act(http, operator, "grant", margit, id="a", amount=6)) == "id_reused"
    assert await grants_to(client, margit) == [5]
    assert [(each["status"], each["by"]) for each in await logged(http, operator)] == [
        ("done", f"operator.{operator.account.actor.split('.')[2]}")
    ]


async def test_a_late_repeat_does_not_undo_what_came_after_it(http, gateway, operator, margit):
    await act(http, operator, "suspend", margit, id="a", hours=None)
    await act(http, operator, "reinstate", margit)
    assert (await act(http, operator, "suspend", margit, id="a", hours=None)).json()["repeated"]
    assert not (await gateway.logins.directory.get(margit)).suspended


@pytest.mark.parametrize("name", ["grant", "roll_back_content"])
async def test_a_gateway_that_dies_after_the_deed_leaves_an_entry_that_a_repeat_finishes(
    http, redis, services, client, operator, margit, monkeypatch, name
):
    async def history():
        contents = (await http.get("/v1/operator/content", headers=bearer(operator))).json()
        return [each["action"] for content in contents for each in content["revisions"]]

    async def die(self, key, *ending):
        # As a killed process does, it leaves its lease to expire.
        await redis.set(f"{log.PREFIX}running:{key}", "dead", px=200)
        raise ConnectionAbortedError

    subject, fields = (margit, {"amount": 5}) if name == "grant" else ("army", {"steps": 1})
    files = (await http.get("/v1/operator/content/army/files", headers=bearer(operator))).json()
    for note in ("one", "two"):
        noted = {
            path: base64.b64encode(f"# {note}\n{text}".encode()).decode() for path, text in files.items()
        }
        assert code(await act(http, operator, "publish_content", "army", files=noted)) == "ok"
    with monkeypatch.context() as patch:
        patch.setattr(runner.ActionRunner, "_end", die)
        assert code(await act(http, operator, name, subject, id="a", **fields)) == "internal_error"
    assert [each["status"] for each in await logged(http, operator, action=name)] == ["unfinished"]
    assert code(await act(http, operator, name, subject, id="a", **fields)) == "ok"
    assert [each["status"] for each in await logged(http, operator, action=name)] == ["done"]
    assert len(await grants_to(client, margit)) + (await history()).count("rollback") == 1


async def test_nothing_is_done_or_logged_without_a_reason_a_subject_and_sound_fields(http, operator, margit):
    for answer, cause in (
        (await act(http, operator, "reinstate", margit, reason=" "), "reason"),
        (await act(http, operator, "reinstate", "player.0.nobody"), "there is no player"),
        (await act(http, operator, "abort", margit), "there is no match"),
        (await act(http, operator, "grant", margit, amount=-1), "amount"),
        (await act(http, operator, "grant", margit, amount=1, currency="gold"), "no currency"),
        (await act(http, operator, "suspend", operator.account.actor, hours=1), "your own account"),
        (await act(http, operator, "publish_content", "army", files={"../a.toml": ""}), "not the name"),
        (await act(http, operator, "publish_content", "army", files={"units.toml": "Ww=="}), "units.toml"),
        (await act(http, operator, "publish_content", "army", files={}, seen=3), "since you looked"),
    ):
        assert cause in answer.json()["error"]["message"]
    assert await logged(http, operator) == []


async def test_support_gives_only_within_its_limits_however_it_asks(
    http, services, client, operator, support, margit
):
    await act(http, operator, "set_support_limit", thing="runes", each=100, daily=250)
    assert code(await act(http, support, "grant", margit, amount=101)) == "forbidden"
    assert code(await act(http, support, "correct", margit, direction="credit", amount=101)) == "forbidden"
    answers = await asyncio.gather(*(act(http, support, "grant", margit, amount=100) for _ in range(5)))
    assert sorted(map(code, answers)) == [*["forbidden"] * 3, "ok", "ok"]
    assert "50 of today's 250" in (await act(http, support, "grant", margit, amount=51)).text
    assert code(await act(http, operator, "grant", margit, amount=5_000)) == "ok"
    assert await grants_to(client, margit) == [100, 100, 5_000]


async def test_a_refused_grant_is_logged_as_failed_and_uses_none_of_the_days_limit(
    http, services, operator, support, margit, ann
):
    await act(http, operator, "set_support_limit", thing="runes", each=100, daily=100)
    await act(http, operator, "erase", margit)
    assert "is erased" in (await act(http, support, "grant", margit, amount=100)).text
    assert code(await act(http, support, "grant", ann.account.actor, amount=100)) == "ok"
    assert [each["status"] for each in await logged(http, operator, action="grant")] == ["done", "failed"]


async def test_support_cannot_act_on_staff_or_read_what_concerns_no_player(http, operator, support, margit):
    for staff in (operator, support):
        assert code(await act(http, support, "end_logins", staff.account.actor)) == "forbidden"
        assert code(await act(http, support, "grant", staff.account.actor, amount=1)) == "forbidden"
    await act(http, operator, "set_support_limit", thing="runes", each=1, daily=1)
    await act(http, operator, "reinstate", margit)
    assert [each["action"] for each in await logged(http, support)] == ["reinstate"]


async def test_only_an_operator_resets_a_password_and_that_ends_an_intruders_link(
    http, gateway, operator, support, margit
):
    accounts = gateway.logins.directory
    await accounts.link(margit, "https://provider.example", "the intruder", None)
    assert code(await act(http, support, "reset_password", margit, password="another one")) == "forbidden"
    assert code(await act(http, operator, "reset_password", margit, password="another one")) == "ok"
    assert await accounts.linked_to("the intruder") is None
    assert (await accounts.check_password("Margit Fell", "another one")).actor == margit


async def test_a_gateway_checks_uploaded_content_in_another_process(url, redis, operator):
    def refuse(content):
        raise RunebusError(f"checked by {os.getpid()}")

    async with (
        gateway_on(url, redis, [Service("picky", check_content=refuse)]) as gateway,
        http_client(gateway) as http,
    ):
        files = (await http.get("/v1/operator/content/army/files", headers=bearer(operator))).json()
        encoded = {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}
        answer = await act(http, operator, "publish_content", "army", files=encoded)
    assert int(answer.json()["error"]["message"].removeprefix("checked by ")) != os.getpid()


async def test_staff_accounts_tokens_and_keys_from_a_shell_are_in_the_log(url, http, operator):
    def shell():
        flags = ("--by", "ada", "--why", "a test", "--redis", url)
        runebus("player", "create", "Sam", "--role", "support", *flags, stdin=PASSWORD)
        token = runebus("player", "token", "Sam", *flags).stdout.strip()
        key = runebus("key", "create", "shop", "--scope", "read", *flags).stdout.strip()
        runebus("key", "revoke", "shop", *flags)
        return token, key

    secrets = await asyncio.to_thread(shell)
    entries = await logged(http, operator, by="ada", words="a test")
    assert [each["action"] for each in entries] == ["revoke_key", "create_key", "mint_token", "create_staff"]
    assert await logged(http, operator, subject="Sam") == entries[2:]
    assert not any(secret in str(entries) for secret in secrets)


async def test_nothing_that_support_can_read_holds_a_live_secret(
    http, services, client, support, margit, ann
):
    album, profile = (stream_of(margit, kind) for kind in ("album", "profile"))
    await client.send(album, {"type": "open_album"}, actor=margit)
    assert (await client.send(profile, {"type": "invite", "game": "army"}, actor=margit)).ok
    match = await client.create_match("army", [margit, ann.account.actor], seed="quixotic")
    await client.send(match, {"type": "recruit", "units": ["healer"] * 9}, actor=margit)
    seed = next(event["seed"] for event in (await client.read(album))[0].events if "seed" in event)
    (invitation,) = set(re.findall(r"invitation\.\d+\.([\w-]+)", str(await client.read(profile))))

    export = await act(http, support, "export_player", margit)
    seen = export.text
    assert {"album", "profile"} <= export.json()["data"]["streams"].keys()
    for stream in (album, profile, match):
        for path in ("streams/{}", "streams/{}/updates", "operator/streams/{}/records"):
            seen += (await http.get(f"/v1/{path.format(stream)}", headers=bearer(support))).text
    assert [
        each for each in (seed, invitation, "quixotic", '"healer","healer"', "argon2") if each in seen
    ] == []


async def test_an_export_hides_a_friends_code_and_cannot_be_had_again_off_the_record(
    http, gateway, client, support, margit, ann, monkeypatch
):
    bus = gateway.bus
    friend, secret = ann.account.actor, "abcdefghjk"
    async with hosting(bus, jobs_of(SOCIAL, bus)):
        for command, actor in (
            (social.HearRequest(friend, 1), "service.social"),
            (social.AddFriend(friend), margit),
            (social.HearInvitation(friend, secret, None, 2**50), "service.social"),
        ):
            assert (await client.send(stream_of(margit, "social"), command, actor=actor)).ok
    for _ in range(2):
        exported = (await act(http, support, "export_player", margit, id="a")).text
        assert ("party_invitation_received" in exported, secret in exported) == (True, False)
    monkeypatch.setattr("runebus.gateway.actions.export.REPEAT_MS", -1)
    assert "ask for a new one" in (await act(http, support, "export_player", margit, id="a")).text


async def test_the_log_is_searched_by_who_subject_action_words_and_time(
    http, gateway, url, operator, support, margit, ann, monkeypatch
):
    ada = await gateway.logins.begin(await gateway.logins.directory.create("Ada", PASSWORD, "operator"))
    await act(http, ada, "suspend", margit, reason="Ärger im Chat", hours=1)
    await act(http, support, "suspend", ann.account.actor, reason="a bot", hours=None)
    await asyncio.to_thread(
        runebus, "player", "reinstate", "margit fell", "--why", "chat was fine", "--by", "ada", "--redis", url
    )

    async def reasons(**filters):
        return [each["reason"] for each in await logged(http, operator, **filters)]

    assert await reasons(by="ada") == await reasons(words="CHAT") == ["chat was fine", "Ärger im Chat"]
    assert await reasons(subject="Margit Fell", action="suspend") == await reasons(words="chat ärg")
    assert await reasons(subject=margit, action="suspend") == ["Ärger im Chat"]
    last = (await logged(http, operator))[0]["at"]
    assert (await reasons(since=last), len(await reasons(until=last))) == (["chat was fine"], 2)
    monkeypatch.setattr(log, "MAX_ENTRIES_SEARCHED", 2)
    page = (await http.get("/v1/operator/log?words=ärger", headers=bearer(operator))).json()
    assert (page["entries"], await reasons(words="ärger", before=page["next"])) == ([], ["Ärger im Chat"])


async def test_erasing_a_player_leaves_nothing_personal_in_the_log(
    http, redis, services, operator, margit, ann
):
    await act(http, operator, "grant", margit, reason="she lives in Stormveil", amount=7)
    await act(http, operator, "reset_password", margit, password="hunter2hunter2")
    await act(http, operator, "rename", margit, name="Morgott King")
    await act(
        http, operator, "suspend", ann.account.actor, reason="rude to MARGIT  fell and Morgott King", hours=1
    )
    assert b"hunter2" not in b"".join(await redis.hvals(log.ENTRIES))
    await act(http, operator, "erase", margit, reason="Margit asked from omen@example.com, ticket 7")

    stored = str([await redis.hgetall(log.ENTRIES), await redis.zrange(log.INDEX, 0, -1)]).lower()
    assert [each for each in ("margit", "fell", "morgott", "stormveil", "omen@") if each in stored] == []
    erasure, other, *_, grant = await logged(http, operator)
    assert erasure["reason"] == f"{margit} asked from (an address), ticket 7"
    assert other["reason"] == f"rude to {margit} and {margit}"
    assert (grant["action"], grant["gives"], grant["erased"]) == ("grant", {"runes": 7}, True)


async def test_a_suspension_for_a_time_ends_by_itself_and_the_services_hear_of_it(
    http, gateway, redis, operator, margit, ann, monkeypatch
):
    async def log_in():
        return await http.post("/v1/logins", json={"name": "Margit Fell", "password": PASSWORD})

    for actor, hours in ((margit, 1), (ann.account.actor, 1), (ann.account.actor, None)):
        await act(http, operator, "suspend", actor, hours=hours)
    await gateway.logins.directory.end_due_suspensions()
    assert "suspended until 20" in (await log_in()).json()["error"]["message"]
    later = directory.now_ms() + 3_601_000
    monkeypatch.setattr(directory, "now_ms", lambda: later)
    assert code(await log_in()) == "ok"
    for _ in range(2):
        await gateway.logins.directory.end_due_suspensions()
    heard = [fields for _, fields in await redis.xrange(gateway_keys.ANNOUNCEMENTS)]
    assert [each[b"actor"].decode() for each in heard if each[b"change"] == b"reinstated"] == [margit]


async def test_a_rename_takes_no_name_that_looks_like_anothers(http, gateway, operator, margit):
    await gateway.logins.directory.create("Mara", PASSWORD)
    assert code(await act(http, operator, "rename", margit, name="rnara")) == "name_taken"
    assert code(await act(http, operator, "rename", margit, name="  Melina ")) == "ok"
    assert (await gateway.logins.directory.check_password("melina", PASSWORD)).actor == margit


async def test_the_manuals_action_works_and_a_new_service_is_in_the_export_unasked(
    url, redis, client, operator, margit, monkeypatch
):
    stamps, example = types.ModuleType("stamps"), {"__name__": __name__}
    monkeypatch.setitem(sys.modules, "stamps", stamps)
    exec(code_blocks("docs/services/reference.md", "python")[0], stamps.__dict__)
    exec(code_blocks("docs/services/actions.md", "python")[0], example)

    async def notes(store, actor):
        return [f"of {actor}"]

    passport = Aggregate(stamps.PASSPORT, players=SeenBy(OWNER, lambda count, _: count, lambda event: event))
    service = Service("stamps", aggregates=[passport], actions=[example["STAMP"]], player_data=notes)
    async with (
        gateway_on(url, redis, [service]) as gateway,
        http_client(gateway) as http,
        hosting(gateway.bus, jobs_of(service, gateway.bus)),
    ):
        assert (await act(http, operator, "stamp", margit, count=3)).json()[
            "text"
        ] == "Margit Fell got 3 stamps."
        data = (await act(http, operator, "export_player", margit)).json()["data"]
    assert (data["streams"]["passport"]["now"], len(data["streams"]["passport"]["history"])) == (3, 3)
    assert (data["services"]["stamps"], data["account"]["name"]) == ([f"of {margit}"], "Margit Fell")
    assert [each["action"] for each in data["operators_actions"]] == ["stamp"]

    with pytest.raises(BrokenService, match="has no field colour"):
        check_services([replace(service, actions=[replace(example["STAMP"], private=["colour"])])], ())
    with pytest.raises(BrokenService, match="both have the action erase"):
        actions_of(Deployment([replace(service, actions=[replace(example["STAMP"], name="erase")])]))


def test_any_action_runs_from_a_shell_with_no_server_and_a_backup_keeps_the_log(tmp_path):
    data, restored = ("--data", tmp_path / "old"), ("--data", tmp_path / "new")
    runebus("player", "create", "Ann", *data, stdin=PASSWORD)
    grant = (
        "actions",
        "run",
        "grant",
        "ann",
        "--set",
        "amount=5",
        "--why",
        "sorry",
        "--by",
        "ada",
        "--id",
        "a",
    )
    assert runebus(*grant, *data).stdout.strip() == "Ann got 5 runes, and has 10,005."
    runebus("backup", tmp_path / "backup", *data)
    runebus("restore", tmp_path / "backup", *restored)
    (entry,) = json.loads(runebus("actions", "log", "--subject", "Ann", "--json", *restored).stdout)
    assert (entry["by"], entry["reason"], entry["fields"]["amount"]) == ("operator.ada", "sorry", 5)
