"""What goes on in the terminal beside the moves: the clocks, `/draw` and the game's asides."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from runebus.cli.output.printing import say
from runebus.cli.play.clocks import clocks_line, run_clocks
from runebus.cli.play.keyboard import Keyboard
from runebus.client import InvalidCommand
from runebus.tasks import cancel_all
from runebus_contracts.errors import Refusal
from runebus_contracts.match import (
    MatchAcceptDraw,
    MatchAside,
    MatchDeadlineSet,
    MatchDeclineDraw,
    MatchOfferDraw,
)
from runebus_contracts.messages import Command
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.text import Span, Text

T = TypeVar("T")

# How long to wait for the update of a command that was accepted.
UPDATE_SECONDS = 5

_DRAW_COMMANDS: dict[str, Command] = {
    "draw": MatchOfferDraw(),
    "accept": MatchAcceptDraw(),
    "decline": MatchDeclineDraw(),
}


class MatchEnded(Exception):
    """The match ended while the player was being asked for a move."""


class OutOfTurn:
    """`send` gives the command's refusal, or its version. `now` is the server's time in ms."""

    def __init__(
        self,
        game: AnyGame,
        keyboard: Keyboard,
        send: Callable[[Command], Awaitable[Refusal | int]],
        now: Callable[[], int],
    ) -> None:
        self._keyboard = keyboard
        self._send = send
        self._now = now
        self._draws = _DRAW_COMMANDS if game.draws else {}
        asides = (f"/{name}{' TARGET' * bool(aside.targets)}" for name, aside in game.asides.items())
        self._choices = " ".join([*(f"/{name}" for name in self._draws), *asides])
        self._seats: Sequence[str] = ()
        self._deadline: MatchDeadlineSet | None = None
        self._version = 0
        self._is_asking = False
        self._heard = asyncio.Event()
        self._ended = asyncio.Event()

    @asynccontextmanager
    async def running(self, following: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
        """`following` calls `hear` with each version of the match as it comes."""
        tasks = [asyncio.create_task(following), asyncio.create_task(run_clocks(self._clocks))]
        self._keyboard.on_slash = self._act if self._choices else None
        try:
            yield
        finally:
            self._keyboard.on_slash = None
            await cancel_all(tasks)

    def hear(
        self,
        version: int,
        seats: Sequence[str],
        deadline: MatchDeadlineSet | None,
        *,
        has_ended: bool,
        news: Iterable[Text] = (),
    ) -> None:
        """`news` can't wait for the next board: the player's move would let an offer lapse unseen."""
        self._version, self._seats, self._deadline = version, seats, deadline
        for sentence in news if self._is_asking else ():
            say()
            say(sentence)
        self._heard.set()
        if has_ended:
            self._ended.set()

    def say_status(self, seats: Sequence[str], deadline: MatchDeadlineSet | None) -> None:
        if line := clocks_line(seats, deadline, self._now()):
            say([Span(line, "bold")])
        if self._choices and sum(not actor.startswith("bot.") for actor in seats) > 1:
            say([Span(f"At any time: {self._choices}", "dim")])

    async def asking(self, question: Coroutine[Any, Any, T]) -> T:
        """The player's answer. Raises `MatchEnded` if that comes first."""
        answer, ended = asyncio.create_task(question), asyncio.create_task(self._ended.wait())
        self._is_asking = True
        try:
            await asyncio.wait([answer, ended], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise MatchEnded
            return answer.result()
        finally:
            self._is_asking = False
            await cancel_all([answer, ended])

    async def waiting(self, others: Awaitable[T]) -> T:
        """Listens to a person meanwhile. A script's next lines are its next moves, so they stay unread."""
        listens = self._choices and sys.stdin.isatty()
        tasks = [asyncio.create_task(self._listen())] if listens else []
        try:
            return await others
        finally:
            await cancel_all(tasks)

    async def _listen(self) -> None:
        while True:
            if await self._keyboard.ask(""):
                say([Span(f"It isn't your move. Meanwhile there are {self._choices}", "red")])

    def _clocks(self) -> str:
        return clocks_line(self._seats, self._deadline, self._now())

    async def _act(self, line: str) -> None:
        name, _, target = line.strip().partition(" ")
        if f"/{name.lower()}" not in self._choices.split():
            say([Span(f"Type one of {self._choices}", "red")])
            return
        try:
            outcome = await self._send(
                self._draws.get(name.lower()) or MatchAside(name, target.strip() or None)
            )
        except InvalidCommand as invalid:
            outcome = invalid.refusal
        if isinstance(outcome, Refusal):
            say([Span(f"Refused: {outcome.message}", "red")])
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(UPDATE_SECONDS):
                while self._version < outcome:
                    self._heard.clear()
                    await self._heard.wait()
        if self._ended.is_set():
            raise MatchEnded
