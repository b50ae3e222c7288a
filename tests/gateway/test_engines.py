"""Game engines' JSON on a socket and over HTTP, and a page of receipts as it is saved."""

import asyncio

import pytest

from tests.support.gateway import bearer, code, talking
from tests.support.processes import runebus


async def test_a_socket_takes_floats_and_nulls_and_knows_a_retry_without_them(gateway, ann, tally):
    async with talking(gateway, ann) as talk:
        first = await talk.send(tally, {"type": "add", "amount": 2.0}, id="a", expect=1.0)
        again = await talk.send(tally, {"type": "add", "amount": 2}, id="a", expect=1)
        assert [(code(each), each["version"]) for each in (first, again)] == [("ok", 2)] * 2
        for id, include in ((1, None), (2, {})):
            await talk.say("subscribe", subscription=float(id), stream=tally, after=1.0, include=include)
            update = (await talk.until(type="update"))[-1]
            assert repr(update["events"][0]["amount"]) == "2"
        problem = await talk.ask("subscribe", subscription=3.0, stream=tally, after=1.5)
        assert problem["subscription"] == 3
        assert problem["error"]["message"].startswith("after: expected a whole number from 0 to")


async def test_a_body_takes_floats_and_empty_tables_but_no_text_for_a_number(http, operator, matches):
    create = {"type": "create_match", "game": "army", "seats": ["a", "b"], "seed": 7.0, "setup": []}
    body = {"id": "a", "stream": "match.0.lua", "command": create | {"rated": None}, "expect": 0.0}

    async def post(**changed):
        return await http.post("/v1/operator/commands", json=body | changed, headers=bearer(operator))

    assert (await post()).json()["version"] == 1
    for changed, message in (
        ({"expect": "0"}, "expect: expected a whole number from 0 to"),
        ({"id": "a b"}, 'id: expected 1 to 200 visible ASCII characters, with no space, not "a b"'),
    ):
        refused = await post(**changed)
        assert refused.status_code == 400
        assert refused.json()["error"]["message"].startswith(message)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/v1/streams/Match", "stream: expected a stream id such as match.0.k3f9, or a kind such as wallet"),
        ("/v1/receipts?limit=many", "limit: expected a whole number from 1 to 200"),
    ],
)
async def test_a_bad_parameter_is_told_what_was_expected(http, ann, path, message):
    assert (await http.get(path, headers=bearer(ann))).json()["error"]["message"] == message


@pytest.mark.long
async def test_verify_pull_reads_the_saved_body_of_the_receipts_route(gateway, http, ann, services, tmp_path):
    async with talking(gateway, ann) as talk:
        await talk.send("album", {"type": "take_starter_pack"})
        await talk.say("subscribe", subscription=1, stream="album", after=1)
        await talk.send("album", {"type": "pull", "banner": "standard", "seed": "mine"})
        while not any("pull_delivered" in text for text in talk.heard):
            await talk.hear()
        await talk.send("album", {"type": "rotate_seed"})
    file = tmp_path / "receipts"

    file.write_bytes((await http.get("/v1/receipts", headers=bearer(ann))).content)
    assert "fair" in (await asyncio.to_thread(runebus, "verify-pull", file)).stdout

    file.write_bytes((await http.get("/v1/receipts")).content)
    refused = await asyncio.to_thread(runebus, "verify-pull", file, status=1)
    assert "the gateway's refusal, not a receipt: 'send the header" in refused.stderr
