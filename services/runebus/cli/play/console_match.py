"""The loop of `runebus play`: draw, ask, send, and tell what happened."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from runebus.cli.bot_moves import ask_bot
from runebus.cli.output.printing import console, progress_bar, say
from runebus.cli.output.steps import say_board, say_step_for
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.out_of_turn import MatchEnded, OutOfTurn
from runebus.cli.play.prompt import ActionPrompt
from runebus.client import InvalidCommand
from runebus.errors import RunebusError
from runebus.extension.store import Store
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchStep
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command
from runebus_domain.kernel.narration import narrate
from runebus_domain.kernel.side_state import SIDE_EVENTS
from runebus_domain.kernel.text import Span, plain
from runebus_domain.kernel.viewer import visible_events

HUMAN = "human"
# Of more than this under one board, only the end is told.
MAX_LINES_TOLD = 60


class ConsoleMatch:
    """`players` has, for each seat, HUMAN, a bot's name, or None if the seat is played elsewhere."""

    def __init__(
        self,
        store: Store,
        live: LiveMatch,
        players: Sequence[str | None],
        seed: str | None,
        keyboard: Keyboard,
    ) -> None:
        self._store = store
        self._live = live
        self._players = list(players)
        self._seed = seed
        self._keyboard = keyboard
        self._prompt = ActionPrompt(live.game, self._keyboard)
        self._side = OutOfTurn(live.game, keyboard, self._send, lambda: time.time_ns() // 10**6)
        self._viewer = players.index(HUMAN)
        # Steps are told under the next board, where they can't scroll out of sight.
        self._untold: list[MatchStep] = []

    async def run(self) -> None:
        """Until the match ends or the player leaves."""
        async with self._side.running(self._follow()):
            try:
                await self._play()
            except MatchEnded:
                self._untold += await self._live.catch_up()
                self._show()

    async def _follow(self) -> None:
        self._hear(self._live.step)
        async for step in self._live.follow():
            self._hear(step)

    def _hear(self, step: MatchStep) -> None:
        match, seats = step.state, step.state.created.seats
        news = [
            narrate(self._live.game, each, seats) for each in step.change.events if type(each) in SIDE_EVENTS
        ]
        self._side.hear(
            step.record.version, seats, match.deadline, has_ended=match.finished is not None, news=news
        )

    async def _send(self, command: Command) -> Refusal | int:
        record = await self._live.play(self._viewer, command)
        return record.error or record.version

    async def _play(self) -> None:
        live = self._live
        # Bots go first, so that in a simultaneous move nobody waits for them. But a shared history is the
        # player's to steer: a bot would take every step that is open to both, and make an undone one again.
        humans_first = live.game.undo.shared
        try:
            while live.match.finished is None:
                for seat in live.match.left:
                    self._players[seat] = live.match.created.stand_in
                if HUMAN not in self._players:
                    break
                here = sorted(
                    (seat for seat in live.waiting if self._players[seat] is not None),
                    key=lambda seat: (self._players[seat] == HUMAN) != humans_first,
                )
                if live.game.is_busy(live.match.state):
                    await self._wait_while_busy()
                elif not here:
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
        latest = self._latest_untold()
        if skipped := self._count_visible(self._untold) - self._count_visible(latest):
            say([Span(f"      ... {skipped:,} earlier events; `runebus replay` tells them all", "dim")])
        for step in latest:
            say_step_for(live.game, step, self._viewer)
        self._untold = []
        if live.match.finished is None:
            self._side.say_status(live.match.created.seats, live.match.deadline)

    def _count_visible(self, steps: Sequence[MatchStep]) -> int:
        return sum(len(visible_events(self._live.game, step.change.events, self._viewer)) for step in steps)

    def _latest_untold(self) -> list[MatchStep]:
        """The untold steps, cut to the last events that fit in MAX_LINES_TOLD."""
        game, seats = self._live.game, self._live.match.created.seats
        latest: list[MatchStep] = []
        lines = 0
        for step in reversed(self._untold):
            events = step.change.events
            for place in reversed(range(len(events))):
                if lines >= MAX_LINES_TOLD:
                    return [replace(step, change=replace(step.change, events=events[place + 1 :])), *latest]
                for event in visible_events(game, [events[place]], self._viewer):
                    lines += len(plain(narrate(game, event, seats)).splitlines())
            latest.insert(0, step)
        return latest

    async def _wait_while_busy(self) -> None:
        live = self._live
        with progress_bar() as progress:
            task = progress.add_task("Playing it out", total=None)
            while live.match.finished is None and live.game.is_busy(live.match.state):
                steps = [await live.next_step(), *await live.catch_up()]
                self._untold += steps
                progress.advance(task, len(steps))

    async def _wait(self) -> None:
        self._show()
        seats = self._live.match.created.seats
        say(f"Waiting for {', '.join(seats[seat] for seat in self._live.waiting)}...")
        self._untold.append(await self._side.waiting(self._live.next_step()))

    async def _play_bot(self, seat: int, bot: str) -> None:
        version = self._live.step.record.version
        move = await ask_bot(self._store, self._live, seat, bot, self._seed)
        # A running server may play this seat too, as in a fork, and only one of the two moves may count.
        record = await self._live.play(seat, move, expect=version)
        self._untold += await self._live.catch_up()
        # If somebody else moved meanwhile, the bot only needs another look.
        if record.error is not None and record.version == version:
            raise RunebusError(f"the bot {bot!r} made an illegal move: {record.error.message}")

    async def _play_human(self, seat: int) -> bool:
        """False if the player quits."""
        await self._hand_over(seat)
        self._show()
        live = self._live
        view = live.game.view(live.match.state, seat)
        moves, templates = live.legal_moves(seat), live.templates(seat)
        while (command := await self._side.asking(self._prompt.ask(moves, templates, view))) is not None:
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
