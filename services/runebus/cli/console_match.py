"""The loop of `runebus play`: draw, ask, send, and tell what happened."""

from collections.abc import Sequence

from runebus.cli.keyboard import Keyboard
from runebus.cli.output import console, say
from runebus.cli.prompt import ActionPrompt
from runebus.cli.steps import say_board, say_step_for
from runebus.client import InvalidCommand
from runebus.errors import RunebusError
from runebus.match.live import LiveMatch
from runebus.reading.matches import MatchStep
from runebus_domain.kernel.text import Span

HUMAN = "human"


class ConsoleMatch:
    """`players` has, for each seat, HUMAN, a bot's name, or None if the seat is played elsewhere."""

    def __init__(self, live: LiveMatch, players: Sequence[str | None], seed: str | None) -> None:
        self._live = live
        self._players = players
        self._seed = seed
        self._keyboard = Keyboard()
        self._prompt = ActionPrompt(live.game, self._keyboard)
        self._viewer = players.index(HUMAN)
        # Steps are told under the next board, where they can't scroll out of sight.
        self._untold: list[MatchStep] = []

    async def run(self) -> None:
        """Until the match ends or the player leaves."""
        live = self._live
        try:
            while live.match.finished is None:
                # Bots go first, so that in a simultaneous move nobody waits for them.
                here = sorted(
                    (seat for seat in live.waiting if self._players[seat] is not None),
                    key=lambda seat: self._players[seat] == HUMAN,
                )
                if not here:
                    await self._wait()
                elif (player := self._players[here[0]]) != HUMAN:
                    await self._play_bot(here[0], str(player))
                elif not await self._play_human(here[0]):
                    return
        except EOFError:
            return
        self._show()

    def _show(self) -> None:
        live = self._live
        say()
        say_board(live.game, live.match, live.content, self._viewer)
        for step in self._untold:
            say_step_for(live.game, step, self._viewer)
        self._untold = []

    async def _wait(self) -> None:
        self._show()
        seats = self._live.match.created.seats
        say(f"Waiting for {', '.join(seats[seat] for seat in self._live.waiting)}...")
        self._untold.append(await self._live.next_step())

    async def _play_bot(self, seat: int, bot: str) -> None:
        version = self._live.step.record.version
        record = await self._live.play(seat, self._live.bot_move(seat, bot, self._seed))
        self._untold += await self._live.catch_up()
        # If somebody else moved meanwhile, the bot only needs another look.
        if record.error is not None and record.version == version:
            raise RunebusError(f"the bot {bot!r} made an illegal move: {record.error.message}")

    async def _play_human(self, seat: int) -> bool:
        """False if the player quits."""
        await self._hand_over(seat)
        self._show()
        view = self._live.game.view(self._live.match.state, seat)
        while (command := await self._prompt.ask(self._live.legal_moves(seat), view)) is not None:
            try:
                error = (await self._live.play(seat, command)).error
            except InvalidCommand as invalid:
                error = invalid.refusal
            if error is not None:
                say([Span(f"Refused: {error.message}", "red")])
            self._untold += await self._live.catch_up()
            if self._untold:
                return True
        return False

    async def _hand_over(self, seat: int) -> None:
        """Keep one player's secrets from the next at the same keyboard."""
        game, state = self._live.game, self._live.match.state
        if seat != self._viewer and game.view(state, seat) != game.view(state, self._viewer):
            console.clear()
            await self._keyboard.ask(f"Pass the keyboard to seat {seat}, then press Enter. ")
        self._viewer = seat
