"""Deltas, applied by jsonpatch, beside the whole updates that the same viewer gets without them."""

import asyncio
import copy
import json
import random
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import jsonpatch
import msgspec
import pytest
from jsonpointer import resolve_pointer

import spades
from runebus.client.gateway import GatewayClient
from runebus.client.gateway.deltas import Deltas
from runebus.gateway.subscriptions.json_patch import patch_between
from runebus.host.games import installed_games
from runebus.matches.table import Table
from runebus.testing.legality import offered
from runebus_contracts.gateway import NEVER_IN_PARTS, Update
from runebus_contracts.match import Undo
from runebus_domain.kernel.dice import Dice
from tests.support.gateway import bearer, gateway_on, new_login, talking
from tests.support.node import run_node

INCLUDE = ["view", "moves", "narration", "previews", "side"]
STEPS = 40
KEYS = ["a", "b", "c", "", "0", "7", "a/b", "~", "~1", "é", "-", "__proto__", "constructor"]
LEAVES = [None, True, False, 0, 1, 2, 0.5, "", "1", "a long text, so that a patch is worth its length" * 3]


def some_json(chance, depth=3):
    if depth == 0 or chance.random() < 0.15:
        return chance.choice(LEAVES)
    items = [some_json(chance, depth - 1) for _ in range(chance.randrange(7))]
    keys = chance.sample(KEYS if chance.random() < 0.2 else KEYS[:-3], len(items))
    return items if chance.random() < 0.5 else dict(zip(keys, items, strict=True))


def changed(chance, value):
    if not isinstance(value, list | dict):
        return some_json(chance, 1) if chance.random() < 0.05 else value
    pairs = [*(value.items() if isinstance(value, dict) else enumerate(value))]
    pairs = [(key, changed(chance, item)) for key, item in pairs if chance.random() > 0.05]
    if chance.random() < 0.15:
        pairs.insert(chance.randint(0, len(pairs)), (chance.choice(KEYS), some_json(chance, 1)))
    if chance.random() < 0.03:
        chance.shuffle(pairs)
    return dict(pairs) if isinstance(value, dict) else [item for _, item in pairs]


def patched_documents():
    chance, encode = random.Random(0), msgspec.json.encode
    for _ in range(1_000):
        after = changed(chance, before := some_json(chance))
        if patch := patch_between(encode(before), encode(after)):
            assert before == after or len(patch) <= len(encode(after))
            yield before, json.loads(patch), after


def test_a_patch_gives_the_very_text_with_its_order_of_keys_and_its_types():
    used = set()
    for before, patch, after in patched_documents():
        assert json.dumps(jsonpatch.apply_patch(before, patch)) == json.dumps(after)
        used |= {operation["op"] for operation in patch}
    assert used == {"add", "remove", "replace"}


def test_a_gap_in_a_list_does_not_shift_the_rest():
    cards = [f"the card with the number {number}" for number in range(9)]
    patch = patch_between(msgspec.json.encode(cards), msgspec.json.encode(cards[:2] + cards[3:]))
    assert json.loads(patch) == [{"op": "remove", "path": "/2"}]


async def random_match(client, name, logins):
    """Gives the match's id, and then its version after each of some random moves."""
    table, chance = Table(installed_games()[name], seed=1, seats=2), random.Random(name)
    actors = [login.account.actor for login in logins]
    yield (stream := await client.create_match(name, actors, seed=1))
    for step in range(STEPS):
        if table.finished:
            return
        seat = chance.choice(table.waiting)
        takes_back = Undo() in table.legal_moves(seat) and chance.random() < 0.2
        move = Undo() if takes_back else chance.choice(offered(table, seat, Dice(str(step))))
        table.play(seat, move)
        assert (await client.send(stream, move, actor=actors[seat])).ok
        yield len(table.changes)


def applied(before, patch, truth):
    for operation in patch:
        # What is removed was in `before`, or the patch fails. What is given must be the audience's to see.
        assert operation.keys() <= {"op", "path", "value"}
        if "value" in operation:
            assert operation["value"] == resolve_pointer(truth, operation["path"])
    return jsonpatch.apply_patch(before, patch)


def parts_of(update):
    return {name: value for name, value in update.items() if name not in NEVER_IN_PARTS}


class Follower:
    """One viewer, with a subscription that has deltas and one that hasn't."""

    def __init__(self, plain, talk, stream, asked):
        self.plain, self.talk, self.stream, self.asked = plain, talk, stream, asked
        self.truth, self.last, self.is_first, self.patches = {}, {"version": 0}, True, set()
        self.number = 0

    async def resume(self):
        await self.talk.say("unsubscribe", subscription=self.number)
        self.number += 1
        request = {"subscription": self.number, "stream": self.stream, "include": INCLUDE, **self.asked}
        await self.talk.say("subscribe", **request, after=self.last["version"])

    async def read_to(self, version):
        while version not in self.truth:
            if (update := await self.plain.hear())["type"] == "update":
                self.truth[update["version"]] = update
        while self.last["version"] < version:
            message = await self.talk.hear()
            if message["subscription"] == self.number:
                if message["type"] == "update":
                    self.take(message)
                self.is_first = message["type"] == "subscribed"

    def take(self, update):
        truth = self.truth[self.last["version"] + 1] | {"subscription": self.number}
        patches = update.keys() & {"patch", "parts_patch"}
        assert not (self.is_first and patches)
        assert ("view" in update) != ("patch" in update)
        self.patches |= patches
        if "patch" in update:
            update["view"] = applied(self.last["view"], update.pop("patch"), truth["view"])
        if "parts_patch" in update:
            update |= applied(parts_of(self.last), update.pop("parts_patch"), parts_of(truth))
        assert update == truth
        self.last = update


@pytest.mark.parametrize("name", installed_games())
async def test_every_audiences_deltas_give_its_whole_updates_across_resumes(
    name, gateway, client, matches, ann, bob
):
    versions, chance = random_match(client, name, [ann, bob]), random.Random(name)
    stream, followers = await anext(versions), []
    async with AsyncExitStack() as stack:
        for login in (ann, bob, await new_login(gateway), await new_login(gateway)):
            for asked in ({"deltas": True}, {"deltas": True, "part_deltas": True}):
                plain, talk = [await stack.enter_async_context(talking(gateway, login)) for _ in range(2)]
                await plain.say("subscribe", subscription=1, stream=stream, include=INCLUDE, after=0)
                followers.append(Follower(plain, talk, stream, asked))
                await followers[-1].resume()
        async for version in versions:
            # Those who don't read fall behind, and those who resume then catch up from the store.
            for follower in chance.sample(followers, 3):
                await follower.read_to(version)
            if chance.random() < 0.3:
                await chance.choice(followers).resume()
            if chance.random() < 0.1:
                (await gateway.live_streams.follower_of(stream)).on_loss()
        for follower in followers:
            await follower.read_to(version)
            assert ("parts_patch" in follower.patches) == ("part_deltas" in follower.asked)
            # Race's view is shorter than a patch of it.
            assert "patch" in follower.patches or name == "race"


async def test_a_services_view_has_deltas_once_there_is_one_to_patch(gateway, services, ann):
    async with talking(gateway, ann) as talk, talking(gateway, ann) as plain:
        for command in ("open_album", "take_starter_pack"):
            assert "error" not in await talk.send("album", {"type": command})
        await talk.say("subscribe", subscription=1, stream="album", after=0, include=["view"], deltas=True)
        *past, present = await talk.until(type="update", version=2)
        assert not any(update.keys() & {"view", "patch"} for update in past)
        version = (await plain.send("album", {"type": "rotate_seed"}))["version"]
        patch = (await talk.until(version=version))[-1]["patch"]
        await plain.say("subscribe", subscription=1, stream="album", include=["view"])
        assert jsonpatch.apply_patch(present["view"], patch) == (await plain.until(type="update"))[-1]["view"]


async def test_both_clients_give_their_callers_whole_updates_of_their_own(
    address, http, client, matches, ann, bob, monkeypatch
):
    stream, *_, last = [each async for each in random_match(client, "elementar", [ann, bob])]
    page = await http.get(f"/v1/streams/{stream}/updates", params={"include": INCLUDE}, headers=bearer(ann))
    truth = [update | {"subscription": 1} for update in page.json()["updates"]]

    texts, whole, seen = [], Deltas.whole, []
    monkeypatch.setattr(Deltas, "whole", lambda self, text: texts.append(text) or whole(self, text))
    async with (
        GatewayClient(address, login=ann) as player,
        aclosing(player.follow(stream, after=0, include=INCLUDE)) as updates,
    ):
        while len(seen) < last:
            seen.append(copy.deepcopy(update := await anext(updates)))
            update.view.clear()
    assert seen == msgspec.convert(truth, list[Update])
    assert sum(b'"patch"' in text for text in texts) > last / 2

    documents = list(patched_documents())
    settings = {"url": address, "login": ann, "stream": stream, "include": INCLUDE, "last": last}
    script = Path(__file__).with_name("deltas.mjs"), msgspec.json.encode(settings).decode()
    node = json.loads(await asyncio.to_thread(run_node, *script, input=json.dumps(documents)))
    assert node["updates"] == truth
    assert node["sockets"] > 2
    assert node["patches"] > last / 2
    assert node["views"] == [after for *_, after in documents]


async def test_whoever_has_left_their_seat_to_a_bot_sees_what_a_spectator_does(
    url, redis, client, serving, monkeypatch
):
    monkeypatch.setattr("tests.support.gateway.games", lambda: {**installed_games(), "spades": spades.GAME})
    async with gateway_on(url, redis) as gateway, serving([spades.GAME]), AsyncExitStack() as stack:
        leaver, *others, stranger = [await new_login(gateway) for _ in range(5)]
        stream = await client.create_match("spades", [each.account.actor for each in (leaver, *others)])
        followers = []
        for login in (leaver, stranger):
            plain, talk = [await stack.enter_async_context(talking(gateway, login)) for _ in range(2)]
            await plain.say("subscribe", subscription=1, stream=stream, include=INCLUDE, after=0)
            followers.append(Follower(plain, talk, stream, {"deltas": True, "part_deltas": True}))
            await followers[-1].resume()
            await followers[-1].read_to(1)
        left, watching = followers
        assert left.last["view"] != watching.last["view"]
        assert (await client.send(stream, {"type": "resign"}, actor=leaver.account.actor)).ok
        for follower in followers:
            await follower.read_to(2)
    assert (left.last["match"]["seat"], left.last["match"]["left"]) == (0, [0])
    left.last["match"]["seat"] = None
    assert left.last == watching.last
