"""A match on the bus, for a trusted program that plays some of its seats."""

import secrets
from collections.abc import AsyncIterator, Mapping
from typing import Any, Self

from runebus.bus.budget import GUARD
from runebus.client import BusClient, Record
from runebus.matches.reader import MatchReader, MatchStep
from runebus_contracts.messages import Command
from runebus_domain.kernel import moves
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.stand_ins import actor_of
from runebus_domain.kernel.template import Template


def bot_move_at(
    step: MatchStep, game: AnyGame, content: Any, seat: int, bot: str, seed: int | str | None
) -> Command:
    dice = Dice(secrets.token_hex(16) if seed is None else f"bots {seed} {step.record.version}")
    arguments = bots_of(game)[bot], game, step.state, seat, content, dice, GUARD.steps
    return GUARD.run("", 0, f"{game.name} bot {bot}", None, bot_move, *arguments)


class LiveMatch:
    """`step` is the newest step folded so far. It comes from the stream, never from a guess at the rules."""

    def __init__(self, client: BusClient, reader: MatchReader, step: MatchStep, content: Any) -> None:
        self.stream = step.record.stream
        self.game = reader.game(step.state)
        self.content = content
        self.step = step
        self._client = client
        self._reader = reader

    @classmethod
    async def open(cls, client: BusClient, reader: MatchReader, stream: str) -> Self:
        step = await reader.step_at(stream)
        return cls(client, reader, step, await reader.content(step.state))

    @property
    def match(self) -> Match:
        return self.step.state

    @property
    def waiting(self) -> tuple[int, ...]:
        return moves.waiting_seats(self.game, self.match, self.content)

    def legal_moves(self, seat: int) -> list[Command]:
        return moves.legal_moves(self.game, self.match, seat, self.content)

    def templates(self, seat: int) -> list[Template]:
        return moves.templates(self.game, self.match, seat, self.content)

    def bot_move(self, seat: int, bot: str, seed: int | str | None = None) -> Command:
        return bot_move_at(self.step, self.game, self.content, seat, bot, seed)

    async def play(
        self, seat: int, command: Command | Mapping[str, Any], expect: int | None = None
    ) -> Record:
        return await self._client.send(self.stream, command, actor=actor_of(self.match, seat), expect=expect)

    async def catch_up(self) -> list[MatchStep]:
        steps = await self._reader.steps_after(self.step)
        if steps:
            self.step = steps[-1]
        return steps

    def follow(self) -> AsyncIterator[MatchStep]:
        """Each later step as it comes. It leaves `step` as it is."""
        return self._reader.follow(self.step)

    async def next_step(self) -> MatchStep:
        """Wait for somebody else to move."""
        self.step = await anext(self._reader.follow(self.step))
        return self.step
