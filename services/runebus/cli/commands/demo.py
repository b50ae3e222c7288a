import time
from functools import partial

from runebus.cli.bot_moves import ask_bot
from runebus.cli.context import CliContext, run
from runebus.cli.demo import Demo
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.hooks import hooks_called
from runebus.cli.output.printing import progress_bar, say
from runebus.cli.output.steps import say_board, say_step
from runebus.client import Refused
from runebus.errors import RunebusError
from runebus.extension.store import Store
from runebus.host.deployment import find_deployment
from runebus.host.games import find_game
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from runebus.operations.audit import audit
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
    """Let two bots play over the bus and replay their match. Then show each service at work.

    Parameters
    ----------
    seed
        Fixes the dice, and so the whole of the first match.
    """

    async def work(context: CliContext) -> None:
        bot = next(iter(bots_of(find_game(GAME))))
        demo, client, reader = Demo(context, seed), await context.client(), context.store.matches
        stream = await client.create_match(GAME, [f"bot.{bot}.0", f"bot.{bot}.1"], seed=seed)
        demo.heading(f"Two bots play {GAME} over the bus, as {stream}")
        live = await LiveMatch.open(client, reader, stream)
        await _play(context.store, live, bot, seed)
        demo.heading("The same match, replayed from its stored events")
        await _replay(reader, live)
        demo.next_commands += [f"replay {stream}", f"fork {stream} --at {live.step.record.version // 2}"]
        services = [find_deployment().services[name] for name in context.services]
        for part in hooks_called("demo", services):
            await part(demo)
        demo.heading("The audit decides every stored command again")
        await _audit(context.store)
        demo.heading("Next")
        for words in (*demo.next_commands, "audit", f"play {GAME}"):
            say(f"  runebus {words}{store.flags()}")

    run(store, work)


async def _play(store: Store, live: LiveMatch, bot: str, seed: str | None) -> None:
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
            await send(seat, await ask_bot(store, live, seat, bot, seed))
            if not has_undone and Undo() in live.legal_moves(seat):
                has_undone = True
                await send(seat, Undo())
                await send(seat, Redo())
    finished = live.match.finished
    outcome = verdict(finished.ranks, finished.reason, live.match.created.seats, finished.teams)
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


async def _audit(store: Store) -> None:
    deployment = find_deployment()
    with progress_bar() as bar:
        update = partial(bar.update, bar.add_task("Auditing streams", total=None))
        report = await audit(
            store.redis,
            deployment.deciders,
            lambda done, total: update(completed=done, total=total),
            checks=[check() for check in deployment.checks],
            whole_store=True,
        )
    if report.difference_count:
        raise RunebusError(
            f"the audit finds {report.difference_count:,} differences; `runebus audit` lists them"
        )
    say(f"It passes: {report.redecided:,} commands, and no differences.")
    for name, figure in report.figures.items():
        say(f"  {name.replace('_', ' ').capitalize()}: {figure:,}")
