"""Plays a stored match as a studio's program would: from its records, its content and its `Game`."""

from importlib.metadata import entry_points

import msgspec

from runebus_contracts import keys
from runebus_domain.kernel import BotTurn, Dice, bots_of
from tests.compatibility.driving import accepted


class PlayedMatch:
    def __init__(self, client, stream, game, seats, content):
        self.client, self.stream, self.game, self.seats, self.content = client, stream, game, seats, content
        self.state, self.version, self.is_finished = game.initial(len(seats)), 0, False
        # The seat whose move was the last step, if that move can be undone.
        self.may_undo = None
        self._events = {each.__struct_config__.tag: each for each in game.events}

    @classmethod
    async def open(cls, client, redis, stream):
        (first,) = await client.read(stream, until=1)
        created = first.events[0]
        game = entry_points(group="runebus.games")[created["game"]].load()
        blob = await redis.get(keys.content(created["content"]))
        match = cls(client, stream, game, created["seats"], msgspec.json.decode(blob, type=game.content.type))
        await match.catch_up()
        return match

    @property
    def waiting(self):
        if self.game.is_busy(self.state):
            return []
        if self.game.waiting is not None:
            return self.game.waiting(self.state)
        return [seat for seat in range(len(self.seats)) if any(self._choices(seat))]

    async def catch_up(self):
        for record in await self.client.read(self.stream, after=self.version):
            self._take(record)

    async def move(self, seat, command):
        await accepted(self.client, self.stream, command, actor=self.seats[seat], id=f"after-{self.version}")
        await self.catch_up()

    async def play(self, until=lambda: False):
        """The game's best bot plays every seat, to the end of the match or until told."""
        bot = next(iter(bots_of(self.game).values()))
        while not self.is_finished and not until():
            if waiting := self.waiting:
                seat, dice = waiting[0], Dice(f"bots 1 {self.version}")
                view = self.game.view(self.state, seat)
                await self.move(seat, bot(BotTurn(seat, view, *self._choices(seat), self.content, dice)))
            else:
                self._take(await anext(self.client.follow(self.stream, after=self.version)))

    def _choices(self, seat):
        game, asked = self.game, (self.state, seat, self.content)
        return list(game.legal_moves(*asked)), list(game.templates(*asked))

    def _take(self, record):
        applied = []
        for event in record.events:
            if event["type"] == "reversed":
                self.state = self.game.revert(self.state, self._typed(event["event"]))
            elif event["type"] in self._events:
                applied.append(self._typed(event))
                self.state = self.game.evolve(self.state, applied[-1])
            self.is_finished |= event["type"] == "match_finished"
        is_reversible = applied and all(type(event) in self.game.undo.reversible for event in applied)
        is_move = record.actor in self.seats
        self.may_undo = self.seats.index(record.actor) if is_move and is_reversible else None
        self.version = record.version

    def _typed(self, event):
        return msgspec.json.decode(msgspec.json.encode(event), type=self._events[event["type"]])
