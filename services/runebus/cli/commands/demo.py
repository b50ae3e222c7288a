import time

from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say
from runebus.cli.output.steps import say_board, say_step
from runebus.cli.serving.services import client_with_services
from runebus.client import Refused
from runebus.features.matchmaking.commands.demo import heading, ladder_tour
from runebus.host.games import find_game
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from runebus_contracts.match import Redo, Undo
from runebus_contracts.messages import Command
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.narration import verdict
from runebus_domain.kernel.text import Span

GROUP = "Run"

GAME = "elementar"
OPENING_STEPS = 10
CLOSING_STEPS = 4


def demo(*, seed: str | None = None, store: StoreFlags = DEFAULT_STORE) -> None:
    """Let two bots play over the bus and replay their match. Then take two new players up the ladder.

    Parameters
    ----------
    seed
        Fixes the dice, and so the whole of the first match.
    """

    async def work(bus: Bus) -> None:
        bot = next(iter(bots_of(find_game(GAME))))
        reader = MatchReader(bus.redis)
        async with client_with_services(bus, "match") as client:
            stream = await client.create_match(GAME, [f"bot.{bot}.0", f"bot.{bot}.1"], seed=seed)
            heading(f"Two bots play {GAME} over the bus, as {stream}")
            live = await LiveMatch.open(client, reader, stream)
            await _play(live, bot, seed)
        heading("The same match, replayed from its stored events")
        await _replay(reader, live)
        duel, winner = await ladder_tour(bus, seed)
        heading("Next")
        flags = store.flags()
        say(f"  runebus replay {stream}{flags}")
        say(f"  runebus fork {stream} --at {live.step.record.version // 2}{flags}")
        say(f"  runebus replay {duel}{flags}")
        say(f"  runebus profile {winner}{flags}")
        say(f"  runebus ledger statement {winner}{flags}")
        say(f"  runebus audit{flags}")
        say(f"  runebus play {GAME}{flags}")

    run(store, work)


async def _play(live: LiveMatch, bot: str, seed: str | None) -> None:
    began, has_undone = time.monotonic(), False
    with progress_bar() as bar:
        task = bar.add_task("Commands", total=None)

        async def send(seat: int, command: Command) -> None:
            if (error := (await live.play(seat, command)).error) is not None:
                raise Refused(error)
            await live.catch_up()
            bar.advance(task)

        while live.match.finished is None:
            seat = live.waiting[0]
            await send(seat, live.bot_move(seat, bot, seed))
            if not has_undone and Undo() in live.legal_moves(seat):
                has_undone = True
                await send(seat, Undo())
                await send(seat, Redo())
    finished = live.match.finished
    outcome = verdict(finished.ranks, finished.reason, live.match.created.seats)
    say(f"{outcome}, after {live.step.record.version} commands in {time.monotonic() - began:.1f} s.")


async def _replay(reader: MatchReader, live: LiveMatch) -> None:
    last = live.step.record.version
    async for step in reader.replay(live.stream):
        version = step.record.version
        is_history = step.record.undoes or step.record.redoes
        if version <= OPENING_STEPS or version > last - CLOSING_STEPS or is_history:
            say_step(live.game, step)
        elif version == last - CLOSING_STEPS:
            say([Span(f"      ... and so on, to version {version} ...", "dim")])
    say()
    say_board(live.game, step.state, live.content, None)
