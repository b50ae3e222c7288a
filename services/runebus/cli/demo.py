"""What the services' parts of `runebus demo` share."""

import secrets

from runebus.cli.bot_moves import ask_bot
from runebus.cli.context import CliContext
from runebus.cli.output.printing import progress_bar, say
from runebus.matches.live import LiveMatch
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.narration import verdict
from runebus_domain.kernel.text import Span


class Demo:
    """Every part gets the same two `players`, who are new. It may add to `next_commands`."""

    def __init__(self, context: CliContext, seed: str | None) -> None:
        self.context = context
        self.players = [f"player.0.{secrets.token_hex(4)}" for _ in range(2)]
        # What to try afterwards, each as the words that follow `runebus`.
        self.next_commands: list[str] = []
        self._seed = seed

    def heading(self, text: str) -> None:
        say([Span(f"\n{text}", "bold underline")])

    async def play_out(self, match: str) -> tuple[int, ...]:
        """Let the game's best bot play every seat, and tell the result. Returns each seat's rank."""
        live = await LiveMatch.open(await self.context.client(), self.context.store.matches, match)
        bot, seats = next(iter(bots_of(live.game))), live.match.created.seats
        with progress_bar() as bar:
            task = bar.add_task("Commands", total=None)
            while (finished := live.match.finished) is None:
                seat = live.waiting[0]
                move = await ask_bot(self.context.store, live, seat, bot, self._seed)
                await self.context.send(match, move, actor=seats[seat])
                await live.catch_up()
                bar.advance(task)
        outcome = verdict(finished.ranks, finished.reason, seats, finished.teams)
        say(f"{outcome}, after {live.step.record.version} commands, which the bot {bot} chose for both.")
        return finished.ranks
