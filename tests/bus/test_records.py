import json

import pytest

from runebus_contracts import limits
from tests.support.wire import (
    ANN,
    BOB,
    COMMANDS,
    CREATE,
    LOG,
    MATCH,
    add,
    codes,
    envelope,
    publish,
    stored,
    stream_key,
)

pytestmark = pytest.mark.usefixtures("worker")


async def test_an_accepted_command_is_stored_on_the_log_and_on_its_stream(redis):
    await publish(redis, envelope("c1", CREATE), envelope("c2", add(4), expect=1))

    entry_id, fields = (await redis.xrange(LOG))[1]
    assert entry_id == (await redis.xrange(COMMANDS))[1][0]
    assert (fields[b"stream"], fields[b"types"]) == (MATCH.encode(), b"added")
    assert json.loads(fields[b"json"]) == {
        "format": 1,
        "id": "c2",
        "stream": MATCH,
        "actor": ANN,
        "version": 2,
        "at": int(entry_id.split(b"-")[0]),
        "correlation": f"{MATCH}@2",
        "command": {"type": "add", "amount": 4},
        "events": [{"type": "added", "amount": 4, "total": 4}],
        "expect": 1,
    }
    assert (await redis.xrange(stream_key()))[1] == (b"2-0", {b"json": fields[b"json"]})


async def test_the_log_names_every_event_type_of_a_record(redis):
    await publish(redis, envelope("c1", CREATE))
    assert (await redis.xrange(LOG))[0][1][b"types"] == b"match_created,goal_set"


async def test_undo_and_redo_name_the_version_of_their_move(redis):
    commands = [CREATE, add(4), {"type": "undo"}, {"type": "redo"}, {"type": "undo"}]
    _, move, undo, redo, again = await publish(redis, *(envelope(f"c{n}", c) for n, c in enumerate(commands)))

    assert (undo["undoes"], undo["events"]) == (2, [{"type": "reversed", "event": move["events"][0]}])
    assert (redo["redoes"], redo["events"]) == (2, move["events"])
    assert again["undoes"] == 2


async def test_a_correlation_id_is_carried_over(redis):
    (record,) = await publish(redis, envelope("c1", CREATE, correlation="queue.0.main@7"))
    assert record["correlation"] == "queue.0.main@7"


async def test_a_reply_stream_gets_a_copy_and_expires(redis):
    records = await publish(redis, envelope("c1", CREATE, reply="me"), envelope("c2", add(0), reply="me"))

    replies = await redis.xrange("rb:{match.0}:reply:me")
    assert [json.loads(fields[b"json"]) for _, fields in replies] == records
    assert 0 < await redis.ttl("rb:{match.0}:reply:me") <= limits.REPLY_SECONDS


async def test_a_reply_stream_is_capped(redis, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_ENTRIES", 10)
    await publish(redis, *(envelope(f"c{n}", add(), reply="me") for n in range(400)))
    assert 10 <= await redis.xlen("rb:{match.0}:reply:me") < 120


@pytest.mark.parametrize("in_one_batch", [True, False])
async def test_a_retry_gets_the_first_outcome_and_no_events(redis, in_one_batch):
    payloads = [
        envelope("c1", CREATE),
        envelope("c2", add(4)),
        envelope("c3", add(1)),
        envelope("c2", add(4)),
    ]
    if in_one_batch:
        retry = (await publish(redis, *payloads))[-1]
    else:
        retry = [await publish(redis, payload) for payload in payloads][-1][0]

    assert (retry["retry"], retry["version"], retry["events"], "error" in retry) == (True, 2, [], False)
    assert len(await stored(redis)) == 3


async def test_a_refusal_is_repeated_even_when_the_command_would_now_succeed(redis):
    _, refused = await publish(redis, envelope("c1", CREATE), envelope("c2", add(), expect=2))
    await publish(redis, envelope("c3", add()))

    (retry,) = await publish(redis, envelope("c2", add(), expect=2))

    assert (retry["retry"], retry["error"]) == (True, refused["error"])


async def test_a_retry_may_be_spelled_differently_and_ask_for_another_reply(redis):
    await publish(redis, envelope("c1", CREATE), envelope("c2", add(4), reply="one"))
    (retry,) = await publish(
        redis, envelope("c2", {"amount": 4, "type": "add"}, reply="two").replace(b" ", b"\n")
    )
    assert retry["retry"]


async def test_an_id_used_for_another_body_is_refused_and_keeps_its_first_outcome(redis):
    await publish(redis, envelope("c1", CREATE), envelope("c2", add(4)))
    records = await publish(
        redis, envelope("c2", add(5)), envelope("c2", add(4), expect=2), envelope("c2", add(4))
    )
    assert codes(records) == ["id_reused", "id_reused", "ok"]
    assert len(await stored(redis)) == 2


async def test_ids_belong_to_one_actor_on_one_stream(redis):
    records = await publish(
        redis,
        envelope("c1", CREATE),
        envelope("c1", add(), actor=BOB),
        envelope("c1", CREATE, stream="match.0.b"),
    )
    assert [(record["version"], "retry" in record) for record in records] == [
        (1, False),
        (2, False),
        (1, False),
    ]


async def test_outcomes_expire_only_while_their_stream_does_not_exist(redis):
    await publish(redis, envelope("early", add()))
    assert 0 < await redis.ttl(stream_key(name="seen")) <= limits.UNBORN_STREAM_SECONDS

    records = await publish(redis, envelope("c1", CREATE), envelope("early", add()))

    assert codes(records) == ["ok", "unknown_match"]
    assert await redis.ttl(stream_key(name="seen")) == -1


async def test_a_crash_goes_to_the_dead_letters_and_is_not_remembered(redis):
    crash = envelope("c2", {"type": "crash"})
    records = await publish(redis, envelope("c1", CREATE), crash, envelope("c3", add()), crash)

    assert codes(records) == ["ok", "internal_error", "ok", "internal_error"]
    assert "retry" not in records[3]
    assert "the rules have a bug" not in records[1]["error"]["message"]
    letters = [fields for _, fields in await redis.xrange("rb:{match.0}:dead")]
    assert len(letters) == 2
    assert json.loads(letters[0][b"json"]) == json.loads(crash)
    assert b"ZeroDivisionError: the rules have a bug" in letters[0][b"error"]
    assert codes(await publish(redis, envelope("c2", add()))) == ["ok"]
