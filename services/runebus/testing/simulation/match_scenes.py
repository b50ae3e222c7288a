"""Playing a match in a scene, in any game, and the scene of a game server that hosts its own."""

from collections.abc import Collection
from typing import Any

from runebus.testing.simulation.scenes import Scene, Scenes, Script
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.messages import Event
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.moves import waiting_seats
from runebus_domain.kernel.results import turns_owed
from runebus_domain.kernel.versions import game_of

MOST_MOVES = 30

_KERNEL_EVENTS = frozenset(match.EVENTS)


def play_match(scene: Scene, stream: str, players: Collection[str]) -> Script:
    """`players` make a few moves. Then one resigns, an operator aborts, or all leave it to the timer."""
    state = scene.state(stream)
    # Loot needs a kill, so a few staked matches are played on by the game's own bot.
    is_serious = bool(state and game_of(scene.games, state.created).stakes) and scene.happens(0.04)
    for _ in range(MOST_MOVES if is_serious else scene.random.randint(0, 3)):
        if (move := _move(scene, stream, players, is_serious)) is not None:
            yield move
            if scene.happens(0.15):
                yield scene.send(stream, match.Undo(), actor=move.actor)
        if scene.happens(0.2):
            yield from _speak(scene, stream, players)
        yield scene.wait(0, 0.2)
    if scene.happens(0.6):
        yield from _take_the_turns_owed(scene, stream)
    if scene.happens(0.15):
        yield from _offer_a_draw(scene, stream, players)
    ending = scene.random.choices(["resign", "abort", "abandon", "resign late"], [14, 3, 1, 1])[0]
    if ending == "resign late" and (state := scene.state(stream)) and state.deadline:
        yield max(state.deadline.due - scene.now, 0) + scene.wait(0, 0.2)
    if ending == "abort":
        yield scene.send(stream, match.AbortMatch("a test"), actor=scene.operator)
    elif ending != "abandon":
        yield scene.send(stream, match.Resign(), actor=scene.random.choice(sorted(players)))


def _speak(scene: Scene, stream: str, players: Collection[str]) -> Script:
    if (state := scene.state(stream)) and (asides := game_of(scene.games, state.created).asides):
        aside = match.MatchAside(scene.random.choice(sorted(asides)))
        yield scene.send(stream, aside, actor=scene.random.choice(sorted(players)))


def _offer_a_draw(scene: Scene, stream: str, players: Collection[str]) -> Script:
    first, *others = scene.random.sample(sorted(players), len(players))
    yield scene.send(stream, match.MatchOfferDraw(), actor=first)
    for player in others:
        answer = match.MatchAcceptDraw() if scene.happens(0.6) else match.MatchDeclineDraw()
        yield scene.send(stream, answer, actor=player)


def _take_the_turns_owed(scene: Scene, stream: str) -> Script:
    """End turns until leaving gives a result, or few stakes would ever change hands."""
    for _ in range(MOST_MOVES):
        state = scene.state(stream)
        if state is None or not any(turns_owed(state, seat) for seat in range(len(state.created.seats))):
            return
        game = game_of(scene.games, state.created)
        content = _content(scene, game)
        if game.timeout is None or not (waiting := waiting_seats(game, state, content)):
            return
        command = game.timeout(state.state, waiting[0], content)
        yield scene.send(stream, command, actor=state.created.seats[waiting[0]])


def _move(scene: Scene, stream: str, players: Collection[str], is_serious: bool) -> Envelope | None:
    if (state := scene.state(stream)) is None:
        return None
    game, seats = game_of(scene.games, state.created), state.created.seats
    content = _content(scene, game)
    if not (waiting := [seat for seat in waiting_seats(game, state, content) if seats[seat] in players]):
        return None
    seat, dice = scene.random.choice(waiting), Dice(str(scene.random.getrandbits(64)))
    expect = scene.version(stream) if scene.happens(0.5) else None
    bot = bots_of(game)[next(iter(game.bots), "random") if is_serious else "random"]
    return scene.send(
        stream, bot_move(bot, game, state, seat, content, dice), actor=seats[seat], expect=expect
    )


def _content(scene: Scene, game: AnyGame) -> Any:
    return None if game.content is None else scene.content(game.name, game.content.type)


def _host_a_match(scene: Scene) -> Script:
    if not scene.games:
        return
    stream, players = f"{match.KIND}.0.m{scene.random.randrange(10**6)}", tuple(scene.pick_players(2))
    turn_seconds, bank = scene.random.choice(
        [(5, None), (None, match.TimeBank(3, 1)), (2, match.TimeBank(3))]
    )
    create = match.CreateMatch(
        scene.random.choice(sorted(scene.games)), players, turn_seconds=turn_seconds, bank=bank
    )
    yield scene.send(stream, create, actor=scene.operator)
    yield from play_match(scene, stream, players)


def _unfinished(stream: str, state: Any) -> str | None:
    return "is timed, and hasn't finished" if state.finished is None and state.deadline else None


def _variant(event: Event, state: Any) -> str | None:
    if isinstance(event, match.MatchFinished):
        return f"{state.created.game} {event.reason}"
    return "" if type(event) in _KERNEL_EVENTS else None


SCENES = Scenes({_host_a_match: 1}, unfinished=_unfinished, variant=_variant)
