"""Whatever is published gets one named refusal, changes nothing, and holds up nobody."""

import pytest

from runebus_contracts.limits import MAX_COMMAND_BYTES, MAX_DEPTH, MAX_ERROR_CHARS
from tests.support.wire import ANN, CREATE, MATCH, add, codes, envelope, publish, stored

pytestmark = pytest.mark.usefixtures("worker")

GOOD = envelope("bad", add(), reply="me")


def nested(depth):
    return GOOD.replace(b'"amount": 1', b'"amount": ' + b"[" * depth + b"]" * depth)


def padded(size):
    return GOOD + b" " * (size - len(GOOD))


def create(**changes):
    return envelope("bad", {**CREATE, **changes}, stream="match.0.other")


CASES = {
    "broken JSON": (GOOD[:-9], "bad_json"),
    "an empty field": (b"", "bad_json"),
    "NaN": (GOOD.replace(b": 1", b": NaN"), "bad_json"),
    "a lone surrogate": (GOOD.replace(b'"add"', rb'"\ud800"'), "bad_json"),
    "bad UTF-8 in a string": (GOOD.replace(b'"add"', b'"\xff\xfe"'), "bad_encoding"),
    "bad UTF-8 in a key": (GOOD.replace(b'"actor"', b'"\xc3"'), "bad_encoding"),
    "binary": (bytes(range(256)), "bad_encoding"),
    "one level too deep": (nested(MAX_DEPTH - 1), "too_deep"),
    "as deep as allowed": (nested(MAX_DEPTH - 2), "bad_command"),
    "deep enough to exhaust the stack": (nested(30_000), "too_deep"),
    "one byte too many": (padded(MAX_COMMAND_BYTES + 1), "too_large"),
    "megabytes": (padded(5_000_000), "too_large"),
    "an integer beyond 64 bits": (envelope("bad", add(2**64)), "number_too_large"),
    "an integer of 5,000 digits": (GOOD.replace(b": 1", b": " + b"9" * 5_000), "number_too_large"),
    "a float beyond range": (GOOD.replace(b": 1", b": 1e999"), "number_too_large"),
    "no json field": ({"data": GOOD}, "bad_envelope"),
    "an array": (b"[]", "bad_envelope"),
    "no id": (GOOD.replace(b'"id": "bad", ', b""), "bad_envelope"),
    "no actor": (GOOD.replace(f'"actor": "{ANN}", '.encode(), b""), "bad_envelope"),
    "a misspelt expect": (envelope("bad", add(), expct=1), "bad_envelope"),
    "a negative expect": (envelope("bad", add(), expect=-1), "bad_envelope"),
    "a newline after the stream": (envelope("bad", add(), stream=MATCH + "\n"), "bad_envelope"),
    "a partition spelt 00": (envelope("bad", add(), stream="match.00.k3f9"), "bad_envelope"),
    "a reply token with braces": (envelope("bad", add(), reply="{x}"), "bad_envelope"),
    "a command that is a string": (envelope("bad", "add"), "bad_envelope"),
    "another partition": (envelope("bad", add(), stream="match.1.k3f9"), "wrong_partition"),
    "another kind": (envelope("bad", add(), stream="wallet.0.k3f9"), "wrong_partition"),
    "no type": (envelope("bad", {"amount": 1}), "bad_command"),
    "a type that is a list": (envelope("bad", {"type": ["add"]}), "bad_command"),
    "a number as a string": (envelope("bad", add("5")), "bad_command"),
    "an unknown field with a long name": (envelope("bad", {**add(), "x" * 60_000: 1}), "bad_command"),
    "an unknown type": (envelope("bad", {"type": "fly"}), "unknown_type"),
    "an event as a command": (envelope("bad", {"type": "added", "amount": 1, "total": 1}), "unknown_type"),
    "an unknown match": (envelope("bad", add(), stream="match.0.nope"), "unknown_match"),
    "an unknown game": (create(game="chess"), "unknown_game"),
    "a bad setup": (create(setup={"goal": "far"}), "bad_setup"),
    "too few seats": (create(seats=[ANN]), "bad_seats"),
    "a seed from a player": (create(seed=7), "forbidden"),
    "a second creation": (envelope("bad", CREATE), "match_exists"),
    "a stranger": (envelope("bad", add(), actor="player.0.eve"), "not_seated"),
    "a stale expect": (envelope("bad", add(), expect=0), "stale_version"),
    "a move against the rules": (envelope("bad", add(10)), "bad_amount"),
}


@pytest.mark.parametrize("case", CASES)
async def test_a_bad_command_is_refused_by_name_between_two_good_ones(redis, case):
    payload, code = CASES[case]

    records = await publish(redis, envelope("c1", CREATE), payload, envelope("c2", add(2), expect=1))

    assert codes(records) == ["ok", code, "ok"]
    assert records[1]["events"] == []
    assert 0 < len(records[1]["error"]["message"]) <= MAX_ERROR_CHARS
    assert [record["id"] for record in await stored(redis)] == ["c1", "c2"]
    assert len(await redis.keys("rb:*:stream:*")) == 1
    assert not await redis.exists("rb:{match.0}:dead")


async def test_a_command_of_exactly_the_limit_is_accepted(redis):
    assert codes(await publish(redis, envelope("c1", CREATE), padded(MAX_COMMAND_BYTES))) == ["ok", "ok"]


@pytest.mark.parametrize(
    "payload",
    [
        GOOD[:-1],
        nested(30_000),
        padded(500_000),
        GOOD.replace(b'"add"', b'"\xff"'),
        GOOD.replace(b'"id"', b'"x": {"id": "inner"}, "id"'),
    ],
    ids=["cut short", "deep", "large", "bad UTF-8", "an inner id"],
)
async def test_the_sender_of_a_broken_envelope_is_still_answered(redis, payload):
    (record,) = await publish(redis, payload)
    assert (record["id"], record["stream"], record["actor"]) == ("bad", MATCH, ANN)
    assert await redis.xlen("rb:{match.0}:reply:me") == 1


async def test_a_broken_envelope_does_not_use_up_its_id(redis):
    assert codes(await publish(redis, envelope("c1", CREATE), GOOD[:-1], GOOD)) == ["ok", "bad_json", "ok"]
