import asyncio
import json

import pytest
from standardwebhooks import Webhook

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.features.webhooks import outbox, posting, sending
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus_contracts.notifications import Notice, Notify
from tests.gateway.conftest import gateway, http, operator  # noqa: F401
from tests.support import tally
from tests.support.actions import act, logged
from tests.support.gateway import bearer, games
from tests.support.jobs import jobs_of
from tests.support.processes import RUNEBUS, runebus, until_ready
from tests.support.receiver import OK, answer, receiving
from tests.support.server import free_port
from tests.support.waiting import eventually

# ruff: noqa: F811

ANN, BOB = "player.0.ann", "player.0.bob"


class Hooks:
    def __init__(self, http, operator, client):
        self.http, self.operator, self.client = http, operator, client

    async def do(self, action, subject="", /, **fields):
        response = await act(self.http, self.operator, action, subject, **fields)
        assert response.is_success, response.text
        return response.json()["data"]

    async def add(self, url, events="added"):
        return await self.do("add_webhook", url=url, events=events)

    async def get(self, path=""):
        return (await self.http.get(f"/v1/operator/webhooks{path}", headers=bearer(self.operator))).json()

    async def until(self, hook, **wanted):
        async def look():
            return next((e for e in await self.get() if e["id"] == hook["id"] and e | wanted == e), None)

        return await eventually(look)

    async def failures(self, hook):
        return await eventually(lambda: self.get(f"/{hook['id']}/failures"))

    async def play(self, *amounts):
        stream = await self.client.create_match("tally", [ANN, BOB])
        for amount in amounts:
            assert (await self.client.send(stream, tally.Add(amount), actor=ANN)).ok
        return stream


@pytest.fixture
async def hooks(url, redis, http, operator, client, monkeypatch):
    for name in ("FIRST_WAIT_SECONDS", "POLL_SECONDS", "IDLE_POLL_SECONDS"):
        monkeypatch.setattr(sending, name, 0.02)
    bus, services = Bus(url, redis, BusSettings()), find_deployment().services
    running = [match_service(games()), services["webhooks"], services["notifications"]]
    jobs = [job for each in running for job in jobs_of(each, bus, games())]
    async with hosting(bus, [job for job in jobs if job.kind in ("match", "inbox")]):
        yield Hooks(http, operator, client)


@pytest.fixture
async def receiver():
    async with receiving() as opened:
        yield opened


def amounts(messages):
    return sorted(each["data"]["event"]["amount"] for each in messages.values())


async def test_a_receiver_that_was_down_gets_all_that_it_missed_through_a_kill(url, redis, client, worker):
    port = free_port()
    command = ("webhooks", "add", f"http://127.0.0.1:{port}/", "--events", "match_finished", "--json")

    async def cli(*words):
        return json.loads((await asyncio.to_thread(runebus, *words, "--redis", url)).stdout)

    async def finish():
        stream = await client.create_match("tally", [ANN, BOB])
        assert (await client.send(stream, {"type": "resign"}, actor=ANN)).ok
        return stream

    await finish()
    hook, serve = await cli(*command), (*RUNEBUS, "serve", "webhooks", "--redis", url, "--lease-seconds", 1)
    missed = [await finish() for _ in range(3)]
    with until_ready(*serve):
        await eventually(lambda: redis.llen(f"rb:{{webhooks}}:{hook['id']}:log"))
    missed.append(await finish())
    async with receiving(port) as receiver:
        with until_ready(*serve):
            got = await receiver.messages(hook["secret"], 4)
    assert sorted(each["data"]["stream"] for each in got.values()) == sorted(missed)
    assert {(each["type"], *each) for each in got.values()} == {
        ("match_finished", "type", "timestamp", "data")
    }
    failures = (await cli("webhooks", "failures", hook["id"], "--json"))["failures"]
    assert failures[0]["cause"].startswith("can't connect")
    assert {each["message"] for each in failures} <= got.keys()


async def test_deliveries_hold_no_live_secret_and_the_log_no_signing_secret(hooks, receiver, redis):
    hook = await hooks.add(receiver.url, " Match_Created, notification_added,")
    stream = await hooks.play()
    notice = Notice("challenge", "{sender} challenged you.", "invitation/abcde12345", sender=BOB)
    assert (await hooks.client.send("inbox.0.ann", Notify(notice), actor="service.test")).ok
    got = {each["type"]: each["data"] for each in (await receiver.messages(hook["secret"], 2)).values()}

    created = got["match_created"]
    assert (created["stream"], created["game"], created["seats"]) == (stream, "tally", [ANN, BOB])
    assert created["event"]["seed"] is None
    assert got["notification_added"]["event"].items() >= {"player": ANN, "text": notice.text}.items()
    assert "abcde12345" not in str(got)

    assert "sesame" not in str(entries := await logged(hooks.http, hooks.operator))
    assert hook["secret"] not in str([entries, await hooks.get()])
    streams = [await redis.xrange(key) async for key in redis.scan_iter(_type="stream")]
    assert hook["secret"] not in str(streams)


async def test_a_repeated_action_adds_one_webhook_and_shows_its_secret_once(hooks, receiver):
    first, second = [await hooks.do("add_webhook", id="once", url=receiver.url, events="added") for _ in "ab"]
    assert first["secret"].startswith("whsec_")
    assert second is None
    assert len(await hooks.get()) == 1


async def test_a_receiver_that_hangs_delays_no_other(hooks, receiver):
    receiver.reply = None
    async with receiving() as other:
        hung, hook = await hooks.add(receiver.url), await hooks.add(other.url)
        await hooks.play(1)
        await eventually(lambda: receiver.requests)
        await hooks.play(2, 3)
        assert amounts(await other.messages(hook["secret"], 3)) == [1, 2, 3]
    # Its first attempt hasn't even timed out.
    assert (await hooks.until(hung, waiting=3))["failures"] == 0


async def test_answers_are_bounded_and_no_redirect_is_followed(hooks, receiver, monkeypatch):
    async def endless(request, writer):
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            writer.write(b"x" * 10_000)
            await writer.drain()

    async def has_failed(cause):
        return any(each["cause"] == cause for each in await hooks.failures(hook))

    async with receiving() as elsewhere:
        receiver.reply = answer(307, f"location: {elsewhere.url}")
        hook = await hooks.add(receiver.url)
        await hooks.play(1)
        await eventually(lambda: has_failed("answered 307 Temporary Redirect, and redirects aren't followed"))
        assert not elsewhere.requests
    monkeypatch.setattr(posting, "ANSWER_SECONDS", 0.1)
    receiver.reply = None
    await eventually(lambda: has_failed("no answer in 0.1 s"))
    monkeypatch.setattr(posting, "ANSWER_SECONDS", 3_600)
    receiver.reply = endless
    await hooks.until(hook, delivered=1, waiting=0)


async def test_a_refused_message_is_given_up_holds_up_no_other_and_can_be_redelivered(
    hooks, receiver, monkeypatch
):
    async def refuse_ones(request, writer):
        return answer(400) if b'"amount":1' in request.body else OK

    monkeypatch.setattr(outbox, "GIVE_UP_SECONDS", 0)
    receiver.reply, hook = refuse_ones, await hooks.add(receiver.url)
    await hooks.play(1, 2, 3)
    await hooks.until(hook, delivered=2, waiting=0, given_up=1)
    (failure,) = await hooks.failures(hook)
    assert (failure["status"], failure["cause"]) == ("given_up", "answered 400 Bad Request")

    receiver.reply = OK
    await hooks.do("redeliver_webhook", hook["id"], message=failure["message"])
    assert (await receiver.messages(hook["secret"], 3))[failure["message"]]["data"]["event"]["amount"] == 1
    await hooks.until(hook, delivered=3, given_up=0)
    assert [each["status"] for each in await hooks.failures(hook)] == ["delivered"]


async def test_what_a_full_outbox_has_no_room_for_follows_from_the_log(hooks, receiver, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_MESSAGES", 2)
    receiver.reply, hook = answer(503), await hooks.add(receiver.url)
    await hooks.play(*range(1, 10))
    await hooks.until(hook, waiting=2, is_full=True)
    await eventually(lambda: is_behind(hooks))
    receiver.reply = OK
    assert amounts(await receiver.messages(hook["secret"], 9)) == list(range(1, 10))
    await hooks.until(hook, waiting=0, behind_since=None)


async def is_behind(hooks):
    return (await hooks.get())[0]["behind_since"]


async def test_past_hours_are_sent_again_as_they_were_but_nothing_from_before_the_webhook(hooks, receiver):
    await hooks.play(9)
    hook = await hooks.add(receiver.url)
    await hooks.play(1, 2)
    first = await receiver.messages(hook["secret"], 2)
    await hooks.until(hook, waiting=0)
    receiver.taken.clear()
    new = await hooks.do("rotate_webhook_secret", hook["id"])
    await hooks.do("redeliver_webhook", hook["id"], hours=1)
    await hooks.until(hook, delivered=4, waiting=0, behind_since=None)
    assert await receiver.messages(new["secret"], 2) == first
    assert new["secret"] != hook["secret"]
    assert Webhook(hook["secret"]).verify(receiver.taken[0].body, receiver.taken[0].headers)


async def test_a_removed_webhook_leaves_no_key(hooks, receiver, redis):
    receiver.reply, hook = answer(500), await hooks.add(receiver.url)
    await hooks.play(1)
    await hooks.failures(hook)
    await hooks.do("remove_webhook", hook["id"])
    await hooks.play(2)
    assert await redis.keys("rb:{webhooks}:*") == []


async def test_a_bad_url_or_event_is_refused_with_its_cause(http, operator):
    good = "http://127.0.0.1:9/"
    for url, events, cause in [
        ("127.0.0.1/hook", "added", "a whole URL"),
        ("ftp://127.0.0.1/", "added", "a whole URL"),
        ("http://127.0.0.1:99999/", "added", "a whole URL"),
        ("http://[::1", "added", "a whole URL"),
        (f"{good}a b", "added", "no space"),
        ("http://ann:pw@127.0.0.1/", "added", "password"),
        (good + "a" * 2_000, "added", "2,000 characters"),
        (good, " , ", "name 1 to 100 events"),
        (good, "match_finish", "Did you mean match_finished?"),
    ]:
        response = await act(http, operator, "add_webhook", url=url, events=events)
        assert (response.status_code, cause in response.text) == (400, True), response.text


def test_waits_double_up_to_their_limit_and_follow_retry_after():
    for failures, most in [(1, 2), (2, 4), (3, 8), (7, 60), (10**6, 60)]:
        assert most * 500 <= sending.wait_ms(failures, 60) <= most * 1000
    assert sending.wait_ms(1, 60, asked_seconds=90) == 90_000
    assert sending.wait_ms(1, 60, asked_seconds=10**9) == 600_000
