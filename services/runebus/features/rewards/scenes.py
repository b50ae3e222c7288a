"""The part of rewards in the simulator. Matchmaking's scenes move quests too, but seldom finish one."""

from typing import Any

from runebus.extension import events_in
from runebus.testing import Scene, Scenes, Script
from runebus_contracts import matchmaking, rewards
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.bundles import Bundle
from runebus_contracts.ledger import RUNES
from runebus_contracts.match import Resign
from runebus_contracts.matchmaking_starts import StartMatch, pairing_for
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of
from runebus_domain.kernel import Dice, bot_move, bots_of, game_of, waiting_seats
from runebus_domain.rewards import NAME, RewardsContent
from runebus_domain.rewards.gifts import delivery

_MOST_MOVES = 30


def _claim(scene: Scene) -> Script:
    """From two devices at once."""
    player = scene.random.choice(scene.players)

    def device() -> Script:
        yield scene.send(stream_of(player, rewards.KIND), rewards.ClaimStreak(), actor=player)

    scene.start(device())
    yield from device()


def _give(scene: Scene) -> Script:
    """The operator's command stops part of the way, and is run again."""
    name = f"g{scene.random.getrandbits(48):x}"
    create = rewards.CreateGift(Bundle({RUNES: scene.random.randint(1, 500)}), "a test")
    record = yield scene.send(rewards.gift_stream(name), create, actor=scene.operator)
    for gift in events_in(record, rewards.GiftCreated):
        players = scene.pick_players(3)
        for player in (*players[: scene.random.randrange(3)], *players):
            send = delivery(name, gift, player)
            yield scene.send(send.stream, send.command, actor=rewards.ACTOR, id=send.id)
    # A store that loses acknowledged writes may have lost the gift, which the command would make again.
    if record.ok and not scene.version(rewards.gift_stream(name)):
        yield scene.send(rewards.gift_stream(name), create, actor=scene.operator)


def _finish_quests(scene: Scene) -> Script:
    """Two players make just enough moves for a match to count, a few times. An operator may void any."""
    games = [name for name, game in sorted(scene.games.items()) if game.min_seats <= 2 <= game.max_seats]
    if not games or matchmaking.KIND not in scene.kinds:
        return
    start = StartMatch(scene.random.choice(games), tuple(scene.pick_players(2)))
    for _ in range(scene.random.choice([1, 1, 3])):
        pairing = pairing_for(start, scene.operator, str(scene.random.getrandbits(64)))
        if not (yield scene.send(pairing, start, actor=scene.operator)).ok:
            return
        yield from _until(scene, pairing, "playing", "failed")
        yield from _play(scene, pairings.match_of(pairing), start.seats)
        if scene.happens(0.3):
            yield from _until(scene, pairing, "settled", "failed")
            yield scene.send(pairing, pairings.VoidMatch("a test"), actor=scene.operator)


def _play(scene: Scene, stream: str, seats: tuple[str, ...]) -> Script:
    owed = [scene.content(NAME, RewardsContent).terms.min_moves] * len(seats)
    for _ in range(_MOST_MOVES):
        if (match := scene.state(stream)) is None or match.finished is not None:
            return
        game = game_of(scene.games, match.created)
        content = game.content and scene.content(game.name, game.content.type)
        if max(owed) <= 0 or not (waiting := waiting_seats(game, match, content)):
            break
        seat, dice = scene.random.choice(waiting), Dice(str(scene.random.getrandbits(64)))
        move = bot_move(bots_of(game)["random"], game, match, seat, content, dice)
        owed[seat] -= (yield scene.send(stream, move, actor=seats[seat])).ok
    yield scene.send(stream, Resign(), actor=scene.random.choice(seats))


def _until(scene: Scene, pairing: str, *steps: str) -> Script:
    yield from scene.until(lambda: getattr(scene.state(pairing), "step", "") in steps)


def _variant(event: Event, state: Any) -> str:
    return event.source if isinstance(event, rewards.RewardEarned) else ""


SCENES = Scenes(
    {_claim: 0.5, _give: 0.4, _finish_quests: 0.7}, open_figures=["rewards_owed"], variant=_variant
)
