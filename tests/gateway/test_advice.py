"""What a seat may ask about its match, and what it is told without asking."""

from contextlib import AsyncExitStack

import pytest
from msgspec.structs import replace

from runebus.gateway.gateway import open_gateway
from runebus.host.deployment import Deployment
from runebus_domain.kernel import Caution, Refusal, Teaching
from tests.support import tally as rules
from tests.support.gateway import bearer, code, http_client


@pytest.fixture
async def altered(gateway):
    """Gives a client of a second gateway, whose tally has other fields."""
    async with AsyncExitStack() as stack:

        async def open_(**fields):
            deployment = Deployment(
                [*gateway.deployment.services.values()], {"tally": replace(rules.GAME, **fields)}
            )
            other = await stack.enter_async_context(open_gateway(gateway.bus, gateway.settings, deployment))
            return await stack.enter_async_context(http_client(other))

        yield open_


async def ask(http, login, stream, question, **command):
    body = {"command": command} if command else None
    return await http.post(f"/v1/matches/{stream}/{question}", json=body, headers=bearer(login))


async def test_why_not_gives_the_refusal_that_sending_would_and_records_nothing(
    http, redis, client, tally, ann, operator
):
    async def entries():
        return [await redis.xlen(key) for key in sorted(await redis.keys("*match*:commands"))]

    commands = [{"type": "add", "amount": 10}, {"type": "add", "amount": "x"}, {"type": "undo"}]
    before = await entries()
    answers = [(await ask(http, ann, tally, "why-not", **each)).json()["error"] for each in commands]
    assert (await ask(http, ann, tally, "why-not", type="roll")).json() == {"version": 1, "error": None}
    assert await entries() == before != []

    sent = [(await client.send(tally, each, actor=ann.account.actor)).error for each in commands]
    assert [Refusal(**each) for each in answers] == sent
    assert (await ask(http, ann, tally, "why-not", type="abort_match")).json()["error"][
        "code"
    ] == "unknown_type"
    assert code(await ask(http, operator, tally, "why-not", type="roll")) == "not_seated"
    assert (await ask(http, ann, "wallet.0.x", "why-not", type="roll")).status_code == 404


async def test_a_refusal_that_quotes_a_roll_tells_nothing_of_the_dice(altered, client, worker, ann):
    def decide(state, command, turn):
        return Refusal("told", str(1 + turn.dice.below(10**6, "roll", state.total)))

    stream = await client.create_match("tally", [ann.account.actor, "bob"], seed=7)
    http = await altered(decide=decide)
    told = (await ask(http, ann, stream, "why-not", type="add", amount=10)).json()["error"]["message"]
    [rolled] = (await client.send(stream, {"type": "roll"}, actor=ann.account.actor)).events
    assert int(told) != rolled["amount"]


async def test_a_game_that_can_guess_is_asked_why_not_without_its_secrets(altered, tally, ann):
    http = await altered(
        view=lambda state, seat: state.total,
        guess=lambda view, seat, dice: rules.State(2, goal=50, total=view),
        decide=lambda state, command, turn: Refusal("told", f"the secret goal is {state.goal}"),
    )
    answer = await ask(http, ann, tally, "why-not", type="add", amount=10)
    assert answer.json()["error"]["message"] == "the secret goal is 50"


async def test_a_game_with_secrets_and_no_guess_is_not_asked_why_not(altered, tally, ann):
    http = await altered(
        view=lambda state, seat: state.total,
        decide=lambda state, command, turn: Refusal("told", f"the secret goal is {state.goal}"),
    )
    answer = await ask(http, ann, tally, "why-not", type="add", amount=10)
    assert answer.json()["error"]["message"] == "that move isn't on offer just now"


async def test_hints_are_legal_and_few_and_never_for_a_rated_match(http, client, matches, ann, bob, operator):
    seats = [ann.account.actor, bob.account.actor]
    casual, rated = await client.create_match("elementar", seats), await client.new_stream()
    creation = {"type": "create_match", "game": "elementar", "seats": seats, "rated": True}
    assert (await client.send(rated, creation, actor="operator.test")).ok
    refused = await ask(http, ann, rated, "hint")
    assert (refused.status_code, code(refused)) == (403, "forbidden")
    assert code(await ask(http, bob, casual, "hint")) == "not_your_turn"
    assert code(await ask(http, operator, casual, "hint")) == "not_seated"

    hint = (await ask(http, ann, casual, "hint")).json()
    for _ in range(20):
        if (last := await ask(http, ann, casual, "hint")).status_code != 200:
            break
    assert code(last) == "rate_limited"
    assert hint["text"]
    assert (await client.send(casual, hint["move"], actor=seats[0], expect=hint["version"])).ok


async def test_a_games_own_words_get_only_the_readers_view(altered, client, worker, ann, bob, operator):
    stream = await client.create_match("tally", [ann.account.actor, bob.account.actor], setup={"goal": 5})
    http = await altered(
        view=lambda state, seat: f"for {seat}",
        is_out=lambda state, seat: seat == 1,
        teaching=Teaching(
            label=lambda view, seat, content: f"{seat} {view}",
            cautions=lambda view, seat, content: [Caution(rules.Add(9), view), Caution(rules.Roll, "any")],
            ending=lambda view, finished, content: f"{finished.reason} {view}",
        ),
    )

    async def read(login):
        query = {"include": ["view", "moves"]}
        return (await http.get(f"/v1/streams/{stream}", params=query, headers=bearer(login))).json()

    seen = await read(ann)
    assert [seen["match"][name] for name in ("labels", "out", "staked")] == [
        ["0 for 0", "1 for 0"],
        [1],
        False,
    ]
    assert seen["cautions"] == [
        {"move": {"type": "add", "amount": 9}, "text": "for 0"},
        {"move": {"type": "roll"}, "text": "any"},
    ]
    assert "cautions" not in await read(operator)
    await client.send(stream, {"type": "add", "amount": 5}, actor=ann.account.actor)
    assert (await read(bob))["match"]["ending"] == "goal for 1"


async def test_a_game_that_tells_all_it_is_given_previews_only_the_seats_view(altered, tally, ann):
    http = await altered(
        view=lambda state, seat: f"for seat {seat}",
        preview=lambda view, seat, move, content: [view, seat, content],
    )
    answer = await http.get(f"/v1/streams/{tally}", params={"include": "previews"}, headers=bearer(ann))
    assert answer.json()["previews"][0]["outcome"] == ["for seat 0", 0, None]
