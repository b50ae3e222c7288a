"""Good commands, each with the world that it was sent to: every game, a pull, and each way to a match."""

import json
from collections import Counter, defaultdict
from functools import cache, partial
from typing import NamedTuple

from runebus.testing import SimulatedBus
from runebus_contracts.ids import partition_of
from runebus_contracts.players import stream_of
from tests.fuzz.world import DECIDERS, GAMES, World

PLAYERS = ANN, BOB = ("player.0.ann", "player.0.bob")
OPERATOR = "operator.admin"
MAX_SEEDS, SCENES, STREAMS_A_KIND = 12, 30, 4


class Position(NamedTuple):
    world: World
    envelope: dict


def shop_around(world):
    for player in PLAYERS:
        album = stream_of(player, "album")
        world.send(album, player, {"type": "take_starter_pack"})
        world.send(stream_of(player, "profile"), OPERATOR, {"type": "confirm_account"})
    for command in (
        {"type": "pull", "banner": "standard", "seed": "s"},
        {"type": "buy_materials", "material": "smithing_stone", "amount": 2},
        {"type": "pull", "banner": "standard", "seed": "s", "packs": 10},
        {"type": "rotate_seed"},
    ):
        world.send(album, player, command)


def meet(world, game, mode, moves):
    for player in PLAYERS:
        world.send(stream_of(player, "profile"), player, {"type": "join_queue", "game": game, "mode": mode})
    for stream in [stream for stream in world.aggregates if stream.startswith("queue.")]:
        world.ring(stream)
    for match in world.state("profile.0.ann").playing:
        world.play_on(match, moves)
        world.send(match, BOB, {"type": "resign"})


def party_up(world):
    """No bundled game has teams, so an operator brings the tickets."""
    asked = world.send("profile.0.ann", ANN, {"type": "create_party"}).events[0]
    party = asked["party"]
    world.send("profile.0.bob", BOB, {"type": "join_party", "code": asked["code"]})
    terms = {
        "game": "elementar",
        "mode": "casual",
        "seats": 4,
        "turn_seconds": 90,
        "undo": True,
        "teams": [0, 1, 0, 1],
    }
    for player in PLAYERS:
        ticket = {
            "player": player,
            "entry": 1,
            "lobby": party,
            "since": 0,
            "terms": terms,
            "filler": "random",
        }
        world.send(party, OPERATOR, {"type": "enter_ticket", "ticket": ticket})
    world.ring("queue.0.elementar-casual-4")
    world.send(party, ANN, {"type": "pass_lead", "player": BOB})
    world.send(party, BOB, {"type": "remove_member", "player": ANN})
    world.send("profile.0.bob", BOB, {"type": "leave_party"})


def earn_rewards(world):
    gift = {"bundle": {"currencies": {"runes": 5}}, "reason": "r"}
    world.send("gift.0.sorry", OPERATOR, {"type": "create_gift", **gift})
    counts = {"ended": world.now, "daily": {"play": 2, "win": 1}, "weekly": {"play": 1}}
    for command in (
        {"type": "claim_streak"},
        {"type": "count_match", "match": "match.0.army", **counts},
        {"type": "count_match", "match": "match.0.tcg", **counts},
        {"type": "discount_match", "match": "match.0.army", "by": OPERATOR, "reason": "r"},
        {"type": "receive_gift", "gift": "sorry", "by": OPERATOR, **gift},
    ):
        world.send("rewards.0.ann", OPERATOR, command)


def _live(world):
    party_up(world)
    shop_around(world)
    for card in sorted(world.state("album.0.ann").cards)[::6]:
        world.send("album.0.ann", OPERATOR, {"type": "grant_cards", "card": card, "copies": 9, "reason": "r"})
        for name in ("sell_cards", "star_up", "upgrade_card"):
            world.send("album.0.ann", ANN, {"type": name, "card": card})
    deck = world.state("album.0.ann").decks["starter"]
    world.send("album.0.ann", ANN, {"type": "save_deck", "name": "mine", "cards": deck})
    for game in GAMES:
        # Whoever resigns this early must wait to join a ladder again.
        world.now += 24 * 60 * 60 * 1000
        meet(world, game, "ladder", 2)
    # And one that lasts long enough to have a result, so that its stakes are paid.
    world.now += 24 * 60 * 60 * 1000
    meet(world, "tcg", "ladder", 60)
    for player in PLAYERS:
        world.send(stream_of(player, "profile"), player, {"type": "rematch"})
    invitation = world.send("profile.0.ann", ANN, {"type": "invite", "game": "elementar"})
    world.send("profile.0.bob", BOB, {"type": "accept_invitation", "code": invitation.events[0]["code"]})
    world.send("profile.0.ann", ANN, {"type": "play_bot", "game": "army"})
    world.send("profile.0.ann", ANN, {"type": "join_queue", "game": "army"})
    world.send("profile.0.ann", ANN, {"type": "cancel_ticket"})
    world.send(
        "pairing.0.mm-final", OPERATOR, {"type": "start_match", "game": "tcg", "seats": PLAYERS, "stake": 500}
    )
    for game in GAMES:
        match = f"match.0.{game}"
        create = {"type": "create_match", "game": game, "seats": PLAYERS, "setup": {}, "turn_seconds": 60}
        world.send(match, OPERATOR, create)
        world.play_on(match, 4)
        world.send(f"{match}-fork", OPERATOR, {"type": "fork_match", "origin": match, "at": 3})
        world.ring(match)
        world.play_on(match, 80)
    earn_rewards(world)


def _as_simulated(kinds, keep):
    """What the services' own scenes send to these kinds, so that a new kind is fuzzed unasked."""
    streams = Counter()
    for seed in range(MAX_SEEDS):
        if not (wanted := [kind for kind in kinds if streams[kind] < STREAMS_A_KIND]):
            return
        bus = SimulatedBus(seed=seed)
        bus.play_scenes(SCENES)
        for kind in wanted:
            longest = sorted(bus.streams(kind), key=lambda stream: -len(bus.records(stream)))
            for stream in longest[:STREAMS_A_KIND]:
                streams[kind] += 1
                world = World()
                world.before_each = partial(keep, world)
                for record in bus.records(stream):
                    world.now = record.at - 1
                    envelope = {name: getattr(record, name) for name in ("id", "stream", "actor", "command")}
                    world.take(partition_of(stream), json.dumps(envelope).encode())


@cache
def positions():
    """By target, which is a game or a kind, and then by the command's type."""
    world, found = World(), defaultdict(lambda: defaultdict(list))

    def keep(world, raw):
        envelope = json.loads(raw)
        stream, command = envelope["stream"], envelope["command"]
        target = stream.partition(".")[0]
        if target == "match":
            target = world.state(stream).created.game if stream in world.aggregates else command.get("game")
        found[target or "match"][command["type"]].append(Position(world.copy(), envelope))

    world.before_each = partial(keep, world)
    _live(world)
    _as_simulated([kind for kind in DECIDERS if kind not in found], keep)
    return found
