import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from runebus.bus.job import Bus
from runebus.cli.flags.clocks import DEFAULT_CLOCKS, ClockFlags
from runebus.cli.flags.server import OFFLINE, ServerFlags
from runebus.cli.flags.setups import read_setup
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say
from runebus.cli.output.steps import check_seat
from runebus.cli.play.console_match import HUMAN, ConsoleMatch
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.prompt import confirm
from runebus.cli.serving.services import client_with_services
from runebus.client import BusClient, Refused
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
from runebus.host.games import find_game
from runebus.matches.live import LiveMatch
from runebus_contracts.errors import Code
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.dice import seed_hash
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.opening import seats_wanted

GROUP = "Play"


def play(
    game: str,
    /,
    *,
    vs: str | None = None,
    setup: list[str] | None = None,
    seed: str | None = None,
    match: str | None = None,
    seat: int | None = None,
    clocks: ClockFlags = DEFAULT_CLOCKS,
    online: ServerFlags = OFFLINE,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Play in the terminal: against bots, with others at this keyboard, or on a server.

    Parameters
    ----------
    game
        Its name, such as elementar.
    vs
        Your opponents, with commas between them: a bot's name, or human. By default, the game's best bot.
    setup
        A setup option, as in factions=fire,water, or a JSON object of them. May be repeated.
    seed
        Fixes the dice.
    match
        Play on in this match, such as one that you left or a fork.
    seat
        With --match, play only this seat and wait for others to play the rest.
    """
    rules = find_game(game)
    opponents = None if vs is None else [name.strip() for name in vs.split(",")]
    for name in opponents or ():
        if name != HUMAN and name not in bots_of(rules):
            raise RunebusError(
                f"--vs takes {HUMAN} or one of {game}'s bots ({', '.join(bots_of(rules))}), not {name!r}"
            )
    if match is None and seat is not None:
        raise RunebusError("--seat goes with --match")
    if match is not None and (setup or seed is not None or clocks != DEFAULT_CLOCKS):
        given = "--setup and --seed" if setup or seed is not None else "the clocks' flags"
        raise RunebusError(f"{given} are for a new match, and don't go with --match")
    turn_seconds, bank = clocks.read()
    options = read_setup(setup or ())
    if online.server is not None:
        if seed is not None or seat is not None:
            raise RunebusError("a server chooses the seed and your seat: --seed and --seat don't go with it")
        online.play(rules, opponents, options, match, store, clocks)
        return
    if online.invite or online.code or online.deck:
        raise RunebusError("--invite, --code and --deck go with --server")
    if online.fee is not None:
        raise RunebusError("--fee goes with --server")

    async def work(bus: Bus) -> None:
        keyboard, dice, reading = Keyboard(), seed, find_deployment().store(bus)
        async with client_with_services(bus, "match") as client:
            stream, create = match, partial(client.create_match, game, turn_seconds=turn_seconds, bank=bank)
            if stream is None:
                others = opponents or [next(iter(bots_of(rules)))] * (seats_wanted(rules, options) - 1)
                stream = await create(_actors([HUMAN, *others]), setup=options, seed=dice)
            while True:
                live = await LiveMatch.open(client, reading.matches, stream)
                if live.game.name != rules.name:
                    raise RunebusError(f"{stream} is a match of {live.game.name}, not {game}")
                check_seat(live.match, seat)
                players = _players(rules, live.match.created.seats, opponents, seat)
                try:
                    await ConsoleMatch(reading, live, players, dice, keyboard).run()
                finally:
                    again = f"replay {stream}" if live.match.finished else f"play {game} --match {stream}"
                    say(f"\nThe match is saved: runebus {again}{store.flags()}")
                # A seat that is played elsewhere wouldn't know of a new match.
                if live.match.finished is None or None in players or not await _wants_another(keyboard):
                    return
                dice = None if dice is None else seed_hash(dice)
                same_setup = await _setup_of(client, stream)
                stream = await create(_actors(players), setup=same_setup, seed=dice)

    with _advising_a_restart(game):
        run(store, work)


@contextmanager
def _advising_a_restart(game: str) -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        if refused.refusal.code != Code.UNKNOWN_GAME:
            raise
        raise RunebusError(
            f"{game} is installed here, but the running match service lacks it; restart `runebus up`"
        ) from None


async def _wants_another(keyboard: Keyboard) -> bool:
    try:
        return await confirm(keyboard, "New game?")
    except EOFError:
        return False


async def _setup_of(client: BusClient, stream: str) -> Any:
    """The setup that a match was created with. A fork has its origin's."""
    for first in await client.read(stream, until=1):
        origin = first.command.get("origin")
        return first.command.get("setup") if origin is None else await _setup_of(client, origin)
    return None


def _actors(players: Sequence[str | None]) -> list[str]:
    return [
        f"player.0.{secrets.token_hex(4)}" if player == HUMAN else f"bot.{player}.{seat}"
        for seat, player in enumerate(players)
    ]


def _players(
    game: AnyGame, actors: Sequence[str], opponents: Sequence[str] | None, seat: int | None
) -> list[str | None]:
    """Who plays each seat here: a human, a bot by name, or None for a seat that is played elsewhere."""
    if opponents is not None:
        if len(opponents) != len(actors) - 1:
            raise RunebusError(f"--vs must name {len(actors) - 1} for this match, not {len(opponents)}")
        return [*opponents[: seat or 0], HUMAN, *opponents[seat or 0 :]]
    if seat is not None:
        return [HUMAN if number == seat else None for number in range(len(actors))]
    bots = {f"bot.{name}": name for name in bots_of(game)}
    players: list[str | None] = [bots.get(actor.rpartition(".")[0], HUMAN) for actor in actors]
    # Whoever opens a match of bots, such as a fork of the demo, wants a seat in it.
    return players if HUMAN in players else [HUMAN, *players[1:]]
