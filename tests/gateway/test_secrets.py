"""Every byte that an opponent and a spectator get of a duel, searched for what they mustn't know."""

import json
import re
from contextlib import AsyncExitStack

import msgspec
from websockets.asyncio.client import connect

from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from tests.support.gateway import bearer, new_login

EVERYTHING = ["view", "moves", "text", "previews"]
SEED = "a-seed-that-is-easy-to-find"


async def capture(socket, last):
    """Each frame up to the update at version `last`."""
    frames = [await socket.recv()]
    while (message := json.loads(frames[-1]))["type"] != "update" or message["version"] < last:
        frames.append(await socket.recv())
    return frames


async def test_no_hidden_card_plan_or_seed_reaches_an_opponent_or_a_spectator(
    gateway, address, http, client, redis, matches, ann, bob
):
    setup = {"decks": ["stormveil", "academy"]}
    stream = await client.create_match("tcg", [ann.account.actor, bob.account.actor], setup=setup, seed=SEED)
    live = await LiveMatch.open(client, MatchReader(redis), stream)
    viewers = {
        "owner": ann,
        "opponent": bob,
        "spectator": await new_login(gateway),
        "analyst": await new_login(gateway, "analyst"),
    }

    async def subscribed(stack, login, **more):
        socket = await stack.enter_async_context(
            connect(f"ws{address[4:]}/v1/socket", max_size=None, max_queue=None)
        )
        await socket.send(json.dumps({"type": "hello", "token": login.token}))
        await socket.send(
            json.dumps(
                {"type": "subscribe", "subscription": 1, "stream": stream, "include": EVERYTHING, **more}
            )
        )
        return socket

    async with AsyncExitStack() as stack:
        sockets = {who: await subscribed(stack, login) for who, login in viewers.items()}
        heard = {who: await capture(socket, 1) for who, socket in sockets.items()}
        steps = [live.step]
        # It stops while Ann's plan is made and not yet shown, so that there is one to give away.
        while live.match.state.round < 4 or not live.match.state.sides[0].plan:
            assert (await live.play(seat := live.waiting[0], live.bot_move(seat, "duellist", seed=1))).ok
            steps += await live.catch_up()
        last = steps[-1].record.version
        for who, login in viewers.items():
            heard[who] += await capture(sockets[who], last)
            heard[who] += await capture(await subscribed(stack, login, after=0), last)
            for path in (
                f"/v1/streams/{stream}",
                f"/v1/streams/{stream}/updates",
                "/v1/matches",
                "/v1/analyst/logs/match.0",
                f"/v1/operator/streams/{stream}/records",
            ):
                answer = await http.get(
                    path, params={"include": EVERYTHING, "limit": 200}, headers=bearer(login)
                )
                heard[who].append(answer.text)
            probe = {
                "id": "probe",
                "stream": stream,
                "command": {"type": "play_card", "card": live.match.state.sides[0].deck[0]},
            }
            if who != "owner":
                heard[who].append((await http.post("/v1/commands", json=probe, headers=bearer(login))).text)

    # What is secret is worked out from the full state, and not by the game's `view` or `redact`.
    mine, theirs = live.match.state.sides
    table = (
        "".join(
            msgspec.json.encode(
                (side.field, side.support, [side.named(card) for card in side.erdtree])
            ).decode()
            for step in steps
            for side in step.state.state.sides
        )
        + msgspec.json.encode(theirs.cards).decode()
    )
    hidden = {name for card in (*mine.hand, *mine.deck) if (name := mine.cards[card].name) not in table}
    in_hand = hidden & {mine.cards[card].name for card in mine.hand}
    assert in_hand
    plan = msgspec.json.encode(mine.plan).decode()
    order = ",".join(map(str, mine.deck))

    def leaks(frames):
        text = "".join(frames)
        newest = "".join(re.findall(rf'"version":{last},"events".*', "\n".join(frames)))
        return {
            "cards": {name for name in hidden if name in text},
            "plan": plan in newest,
            "order": order in text,
            "seed": SEED in text,
        }

    assert leaks(heard.pop("owner")) == {"cards": hidden, "plan": True, "order": False, "seed": False}
    for who, frames in heard.items():
        assert leaks(frames) == {"cards": set(), "plan": False, "order": False, "seed": False}, who
    records = await http.get(
        f"/v1/operator/streams/{stream}/records?limit=200",
        headers=bearer(await new_login(gateway, "operator")),
    )
    assert leaks([records.text]) | {"plan": None} == {
        "cards": hidden,
        "plan": None,
        "order": True,
        "seed": True,
    }
