"""Chat, presence and reports, through a gateway on a real Redis."""

import asyncio
import secrets
from importlib.metadata import EntryPoint

import pytest
from structlog.testing import capture_logs

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.extension import RunebusError
from runebus.features.social import filters, history, routes
from runebus.features.social.rooms import room_at
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.store.connection import connect
from runebus_contracts.matchmaking_parties import AddMember, DropMember
from runebus_contracts.social_chat import MESSAGE_SECONDS, REPORT_SECONDS
from runebus_contracts.transient_keys import TRANSIENT
from runebus_domain.social.text import tidy_message
from tests.cluster.conftest import cluster, shared_cluster  # noqa: F401
from tests.gateway.test_signals import listen
from tests.support.actions import act
from tests.support.gateway import bearer, code, gateway_on, http_client, new_login, talking
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually


class Person:
    def __init__(self, http, login):
        self.http, self.login, self.actor = http, login, login.account.actor

    async def get(self, path, **query):
        return await self.http.get(path, params=query, headers=bearer(self.login))

    async def post(self, path, **body):
        return await self.http.post(path, json=body, headers=bearer(self.login))

    async def ask(self, type, player):
        return code(
            await self.post(
                "/v1/commands",
                id=secrets.token_hex(6),
                stream="social",
                command={"type": type, "player": player},
            )
        )

    async def view(self):
        return (await self.get("/v1/streams/social")).json()["view"]

    async def say(self, room, text, id=None):
        return await self.post(f"/v1/chat/{room}", id=id or secrets.token_hex(6), text=text)

    async def texts(self, room, **query):
        return [each["text"] for each in (await self.get(f"/v1/chat/{room}", **query)).json()["messages"]]

    async def unread(self):
        return (await self.get("/v1/chat")).json()["players"]

    async def report(self, room, message):
        return await self.post(
            f"/v1/chat/{room}/reports", player=message["player"], id=message["id"], complaint="abuse"
        )


@pytest.fixture
async def people(gateway, http, social):
    """The first two are friends."""
    ann, bob, cat = [Person(http, await new_login(gateway)) for _ in range(3)]
    assert [await ann.ask("add_friend", bob.actor), await bob.ask("add_friend", ann.actor)] == ["ok", "ok"]

    async def are_friends():
        return (await ann.view())["friends"] and (await bob.view())["friends"]

    await eventually(are_friends)
    return ann, bob, cat


@pytest.fixture
async def match(people, client, worker):
    return await client.create_match("tally", [people[0].actor, people[2].actor])


async def test_friends_write_live_and_once_and_what_is_unread_is_kept(gateway, people):
    ann, bob, cat = people
    async with talking(gateway, bob.login) as talk:
        await listen(talk)
        first = (await ann.say(bob.actor, "hello", id="once")).json()
        assert (await talk.hear())["events"] == [
            {"type": "chat_posted", "room": ann.actor, "number": first["number"]}
        ]
    assert (await ann.say(bob.actor, "changed", id="once")).json() == first
    second = (await ann.say(bob.actor, "again")).json()
    assert await bob.texts(ann.actor) == await ann.texts(bob.actor) == ["hello", "again"]
    assert await bob.texts(ann.actor, after=first["number"]) == ["again"]
    page = (await bob.get(f"/v1/chat/{ann.actor}", limit=1)).json()
    assert await bob.texts(ann.actor, before=page["earlier"]) == ["hello"]

    for message, unread in ((first, [ann.actor]), (second, [])):
        await bob.post(f"/v1/chat/{ann.actor}/read", number=message["number"])
        assert await bob.unread() == unread
    assert code(await cat.say(ann.actor, "a stranger")) == "not_friends"
    assert await cat.texts(ann.actor) == []


async def test_only_a_player_who_exists_can_be_asked_or_found(gateway, people, redis):
    ann = people[0]
    assert await ann.ask("add_friend", "player.99.nobody") == "not_found"
    assert await redis.keys("*social.99*") == []
    dora = await gateway.logins.directory.create("Dóra Fell")
    found = await ann.get("/v1/friends/search", name="  DO\u0301RA fell\u200b")
    assert found.json() == {"player": dora.actor, "name": "Dóra Fell"}
    await gateway.logins.directory.erase(dora.actor)
    assert code(await ann.get("/v1/friends/search", name="Dóra Fell")) == "not_found"
    assert await ann.ask("add_friend", dora.actor) == "not_found"


async def test_a_friend_is_offline_online_or_playing_a_match_that_can_be_watched(gateway, people, match):
    ann, bob, cat = people

    async def sees(person, status):
        friends = (await person.get("/v1/friends")).json()["friends"]
        return friends[0]["status"] == status and friends[0]

    assert await sees(bob, "offline")
    async with talking(gateway, ann.login), talking(gateway, bob.login):
        assert (await eventually(lambda: sees(bob, "playing")))["match"] == match
        await eventually(lambda: sees(ann, "online"))
        assert (await cat.get("/v1/friends")).json()["friends"] == []
    assert (await bob.get(f"/v1/streams/{match}")).is_success


async def test_spectators_neither_write_nor_read_and_a_blocked_seat_is_not_told(people, match):
    ann, spectator, cat = people
    assert (
        code(await spectator.say(match, "psst"))
        == code(await spectator.get(f"/v1/chat/{match}"))
        == "forbidden"
    )
    await cat.say(match, "one")
    for start, stop in (("mute_player", "unmute_player"), ("block_player", "unblock_player")):
        await ann.ask(start, cat.actor)
        assert (await cat.say(match, start)).status_code == 201
        assert await ann.texts(match) == []
        assert (await cat.texts(match))[-1] == start
        await ann.ask(stop, cat.actor)
        assert (await ann.texts(match))[0] == "one"
    assert (
        code(await ann.get("/v1/chat/match.0.none"))
        == code(await ann.get("/v1/chat/wallet.0.x"))
        == "not_found"
    )


async def test_a_block_stops_private_messages_at_once_and_reads_as_a_removal(people):
    ann, bob, cat = people
    await bob.say(ann.actor, "before")
    await ann.ask("block_player", bob.actor)
    assert (await bob.say(ann.actor, "after")).json() == (await cat.say(ann.actor, "a stranger")).json()
    assert await ann.unread() == await ann.texts(bob.actor) == []


async def test_a_partys_and_a_tournaments_chat_follow_their_members(url, redis, client, people):
    ann, bob, cat = people
    bus, services = Bus(url, redis, BusSettings()), find_deployment().services
    jobs = [job for name in ("matchmaking", "tournaments") for job in jobs_of(services[name], bus)]
    party, tournament = "party.0.abcdefghjk", "tournament.0.cup"
    create = {"type": "create_tournament", "terms": {"game": "elementar", "format": "knockout"}}
    async with hosting(bus, [job for job in jobs if job.name in ("party", "tournament")]):
        assert (await client.send(tournament, create, actor="operator.ada")).ok
        for person in (ann, bob):
            assert (
                await client.send(party, AddMember(person.actor, 1, person is ann), actor="service.test")
            ).ok
            assert (await client.send(tournament, {"type": "join_tournament"}, actor=person.actor)).ok
        for room in (party, tournament):
            said = (await ann.say(room, "welcome")).json()
            assert await bob.texts(room) == ["welcome"]
            assert code(await cat.say(room, "let me in")) == "forbidden"
        assert (await client.send(party, DropMember(bob.actor, 1), actor="service.test")).ok
        assert (await client.send(tournament, {"type": "withdraw_entry"}, actor=bob.actor)).ok
    for room in (party, tournament):
        assert code(await bob.get(f"/v1/chat/{room}")) == "forbidden"
    assert (await bob.report(tournament, said)).status_code == 202


async def test_the_rate_is_limited_across_rooms(people, match, monkeypatch):
    ann, bob, _ = people
    monkeypatch.setattr(routes, "MESSAGES", ((2, 3_600),))
    answers = [await ann.say(room, "spam") for room in (bob.actor, match, bob.actor)]
    assert [code(answer) for answer in answers] == ["ok", "ok", "rate_limited"]
    assert code(await bob.say(ann.actor, "stop")) == "ok"


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("\ufeff  two\r\nlines\t ", "two lines"),
        ("cafe\u0301 <b>👩‍👩‍👧</b>", "café <b>👩‍👩‍👧</b>"),
        ("\x1b[31m\x00gnp.\u202eexe", "[31mgnp.exe"),
        ("🎲" * 500, "🎲" * 500),
        ("x" * 501, "a message has at most 500 characters, and this has 501"),
        (" \u200b\u3164 ", "a message can't be empty"),
    ],
    ids=range(6),
)
def test_a_message_is_kept_tidy_or_refused_with_the_cause(typed, kept):
    assert getattr(tidied := tidy_message(typed), "message", tidied) == kept


async def soap(draft):
    if "crash" in draft.text:
        raise ValueError(draft.text)
    return None if "gold" in draft.text else draft.text.replace("darn", "****")


@pytest.fixture
def install_filter(monkeypatch):
    def install(target):
        monkeypatch.setattr(filters, "entry_points", lambda group: [EntryPoint("soap", target, group)])
        filters.installed_filters.cache_clear()

    yield install
    filters.installed_filters.cache_clear()


async def test_a_studios_filter_changes_or_refuses_and_its_failure_logs_no_text(people, install_filter):
    ann, bob, _ = people
    install_filter(f"{__name__}:soap")
    with capture_logs() as logs:
        answers = [await ann.say(bob.actor, text) for text in ("darn it", "buy gold", "crash on a secret")]
    assert [code(answer) for answer in answers] == ["ok", "filtered", "internal_error"]
    assert await bob.texts(ann.actor) == ["**** it"]
    assert "ValueError" in str(logs)
    assert "secret" not in str(logs)
    install_filter("no_such_module:soap")
    with pytest.raises(RunebusError, match="the chat filter soap failed to load"):
        filters.installed_filters()


@pytest.mark.parametrize("role", ["support", "operator"])
async def test_only_an_operator_rules_on_a_report_of_the_staff(gateway, http, people, role):
    ann, bob, _ = people
    report = (await ann.report(bob.actor, (await bob.say(ann.actor, "an insult")).json())).json()["report"]
    await eventually(lambda: gateway.store.version(report))
    await gateway.logins.directory.set_role(bob.actor, role)
    support, operator = await new_login(gateway, "support"), await new_login(gateway, "operator")
    for verdict in ("uphold_report", "dismiss_report"):
        assert code(await act(http, support, verdict, report)) == "forbidden"
    assert (await act(http, operator, "dismiss_report", report)).is_success


async def test_a_report_is_reviewed_silences_its_author_and_keeps_no_text_past_erasure(
    gateway, http, redis, people
):
    ann, bob, _ = people
    support, analyst = await new_login(gateway, "support"), await new_login(gateway, "analyst")
    await ann.say(bob.actor, "good game")
    insult = (await bob.say(ann.actor, "an insult", id="rude")).json()
    await bob.say(ann.actor, "said later")
    # That is no way out of a report.
    await bob.ask("remove_friend", ann.actor)
    report = (await ann.report(bob.actor, insult)).json()["report"]
    assert (await ann.report(bob.actor, insult)).json()["report"] == report
    assert code(await bob.report(ann.actor, insult)) == "yourself"

    async def listed(**query):
        return (await Person(http, support).get("/v1/operator/reports", **query)).json()["reports"]

    (found,) = await eventually(listed)
    assert [each["text"] for each in found["messages"]] == ["good game", "an insult"]
    assert code(await Person(http, analyst).get("/v1/operator/reports")) == "forbidden"
    lives = sorted([await redis.ttl(key) for key in await redis.keys(f"{TRANSIENT}*:chat.*")])
    assert lives == pytest.approx([MESSAGE_SECONDS, REPORT_SECONDS, REPORT_SECONDS], abs=600)
    assert all([await redis.ttl(key) > 0 for key in await redis.keys(f"{TRANSIENT}*")])

    async with talking(gateway, ann.login) as talk:
        await listen(talk)
        assert (await act(http, support, "uphold_report", report, reason="abuse", silence_hours=1)).is_success
        gone = {"type": "chat_removed", "room": bob.actor, "id": insult["id"]}
        assert (await talk.hear())["events"] == [gone]
    assert not (await act(http, support, "dismiss_report", report)).is_success
    assert await ann.texts(bob.actor) == ["good game", "said later"]
    assert (await bob.say(ann.actor, "more")).json()["error"] == {
        "code": "silenced",
        "message": "an operator has silenced you: abuse",
    }
    assert (await act(http, support, "unsilence", bob.actor)).is_success
    assert (await bob.view())["silence"] is None
    room = room_at(bob.actor, ann.actor).id
    await history.append(
        gateway.store, history.message_key(bob.actor, room, "rude"), history.Written(room, 0, ".")
    )
    assert await ann.texts(bob.actor) == ["good game", "said later"]
    exported = await history.written_by(gateway.store, bob.actor)
    assert {each["text"] for each in exported["messages"]} == {"an insult", "said later"}

    await gateway.logins.directory.erase(bob.actor)
    (closed,) = await listed(closed=True)
    assert ([each["text"] for each in closed["messages"]], await listed()) == (["good game", None], [])
    assert await ann.texts(bob.actor) == ["good game"]
    lasting = [entry async for key in redis.scan_iter(_type="stream") for entry in await redis.xrange(key)]
    assert b"report_filed" in (everything := repr(lasting).encode())
    assert b"good game" not in everything
    assert b"an insult" not in everything


async def test_a_room_shows_no_more_than_its_last_week_and_its_last_messages(gateway):
    store, now = gateway.store, await gateway.store.now()
    keys = [history.message_key("player.0.a", "room", str(number)) for number in range(502)]
    for batch in (keys[:2], keys[2:]):
        await asyncio.gather(
            *(history.append(store, key, history.Written("room", now, "hi")) for key in batch)
        )
    listed = await history.entries(store, "room", now)
    assert {entry.key for entry in listed} == set(keys[2:])
    assert len({entry.number for entry in listed}) == 500
    assert await history.entries(store, "room", listed[-1].number + MESSAGE_SECONDS * 1000 + 1) == []


@pytest.mark.long
async def test_chat_a_report_and_an_erasure_work_on_a_cluster(cluster):  # noqa: F811
    async with (
        connect(cluster.url) as redis,
        gateway_on(cluster.url, redis) as gateway,
        http_client(gateway) as http,
    ):
        bus = Bus(cluster.url, redis, BusSettings())
        async with hosting(bus, jobs_of(find_deployment().services["social"], bus)):
            ann, bob = [Person(http, await new_login(gateway)) for _ in range(2)]
            await ann.ask("add_friend", bob.actor)
            await bob.ask("add_friend", ann.actor)

            async def has_written():
                return (await ann.say(bob.actor, "hello")).is_success

            await eventually(has_written)
            said = (await bob.say(ann.actor, "go away")).json()
            assert (await ann.texts(bob.actor), await ann.unread()) == (["hello", "go away"], [bob.actor])
            report = (await ann.report(bob.actor, said)).json()["report"]
            await eventually(lambda: gateway.store.version(report))
            await gateway.logins.directory.erase(bob.actor)
            assert await ann.texts(bob.actor) == ["hello"]
