"""One seat of a match, played in the terminal from a gateway's updates."""

import asyncio
from contextlib import aclosing, suppress
from typing import Any

import msgspec

from runebus.cli.output.printing import say
from runebus.cli.play.console_match import MAX_LINES_TOLD
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.out_of_turn import MatchEnded, OutOfTurn
from runebus.cli.play.prompt import ActionPrompt
from runebus.client import InvalidCommand
from runebus.client.gateway import GatewayClient, Update
from runebus.errors import RunebusError
from runebus_contracts.errors import Refusal
from runebus_contracts.gateway import MatchFacts, MoveTemplate, Spans
from runebus_contracts.messages import Command, type_name
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.decider import read_command
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.side_state import SIDE_EVENTS
from runebus_domain.kernel.template import Option, Template
from runebus_domain.kernel.text import Span

_SIDE_EVENTS = frozenset(map(type_name, SIDE_EVENTS))


class RemoteMatch:
    """The rules run on the server. `game` only gives the prompt the shapes of its commands."""

    def __init__(self, client: GatewayClient, game: AnyGame, stream: str, keyboard: Keyboard) -> None:
        self.is_finished = False
        self._client = client
        self._game = game
        self._stream = stream
        self._commands = GameCodec(game).commands
        self._prompt = ActionPrompt(game, keyboard)
        self._side = OutOfTurn(game, keyboard, self._send, client.now)
        self._updates: asyncio.Queue[Update | RunebusError] = asyncio.Queue()
        self._untold: list[tuple[int, Spans]] = []

    async def run(self) -> None:
        """Until the match ends or the player leaves."""
        async with self._side.running(self._follow()):
            with suppress(EOFError):
                await self._play()

    async def _play(self) -> None:
        update, is_waiting = await self._newest(0), False
        while (facts := self._facts(update)).finished is None:
            if facts.seat in facts.left:
                self._show(update)
                say("You have left this match, and a bot plays your seat.")
                return
            wanted: int | None = update.version + 1
            if facts.seat in (waiting := update.waiting or ()):
                self._show(update)
                is_waiting = False
                with suppress(MatchEnded):
                    wanted = await self._move(update)
            elif waiting and (facts.seat is None or not is_waiting or _is_beside_the_play(update)):
                self._show(update)
                say(f"Waiting for {', '.join(facts.seats[seat] for seat in waiting)}...")
                is_waiting = True
            if wanted is None:
                return
            update = await self._side.waiting(self._newest(wanted))
        self.is_finished = True
        self._show(update)

    async def _follow(self) -> None:
        try:
            async with aclosing(
                self._client.follow(self._stream, include=["view", "moves", "text"])
            ) as updates:
                async for update in updates:
                    self._updates.put_nowait(update)
                    facts = self._facts(update)
                    news = (update.narration or ()) if _is_beside_the_play(update) else ()
                    self._side.hear(
                        update.version,
                        facts.seats,
                        facts.deadline,
                        has_ended=facts.finished is not None,
                        news=[[Span(*span) for span in sentence] for sentence in news],
                    )
        except RunebusError as error:
            self._updates.put_nowait(error)

    async def _newest(self, least: int) -> Update:
        while True:
            update = await self._updates.get()
            if isinstance(update, RunebusError):
                raise update
            self._untold += [(update.version, sentence) for sentence in update.narration or ()]
            if update.version >= least and self._updates.empty():
                return update

    async def _move(self, update: Update) -> int | None:
        """The version to wait for, or None if the player quits."""
        moves = [self._command(move) for move in update.moves or ()]
        templates = [self._template(template) for template in update.templates or ()]
        while (
            command := await self._side.asking(self._prompt.ask(moves, templates, update.view))
        ) is not None:
            try:
                outcome = await self._client.send(self._stream, command)
                error, version = outcome.error, outcome.version or 0
            except InvalidCommand as invalid:
                error, version = invalid.refusal, 0
            if error is not None:
                say([Span(f"Refused: {error.message}", "red")])
            if version > update.version:
                return version
        return None

    async def _send(self, command: Command) -> Refusal | int:
        outcome = await self._client.send(self._stream, command)
        return outcome.error or outcome.version or 0

    def _show(self, update: Update) -> None:
        say()
        say([Span(*span) for span in update.text or ()])
        if (skipped := len(self._untold) - MAX_LINES_TOLD) > 0:
            say([Span(f"      ... {skipped:,} earlier events", "dim")])
        told = None
        for version, sentence in self._untold[-MAX_LINES_TOLD:]:
            say(
                [
                    Span(f"{'' if version == told else version:>4}  ", "dim"),
                    *(Span(*span) for span in sentence),
                ]
            )
            told = version
        self._untold = []
        if (facts := self._facts(update)).finished is None:
            self._side.say_status(facts.seats, facts.deadline)

    def _facts(self, update: Update) -> MatchFacts:
        if update.match is None or update.match.game != self._game.name:
            raise RunebusError(f"{self._stream} is not a match of {self._game.name}")
        return update.match

    def _template(self, template: MoveTemplate) -> Template:
        fields = msgspec.structs.asdict(template)
        fields["command"] = self._command(template.command)
        fields["options"] = tuple(Option(*msgspec.structs.astuple(each)) for each in template.options)
        return Template(**fields)

    def _command(self, move: Any) -> Command:
        if isinstance(command := read_command(move, self._commands), Refusal):
            raise RunebusError(f"the server has another version of {self._game.name}: {command.message}")
        return command


def _is_beside_the_play(update: Update) -> bool:
    return any(event["type"] in _SIDE_EVENTS for event in update.events[-1:])
