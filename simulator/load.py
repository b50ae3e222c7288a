"""The seeded load: a few players, whose scenes overlap and so race for the same runes and tickets."""

from collections.abc import Callable, Generator
from typing import Any

from runebus_contracts import gacha, ledger, match, matchmaking
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.messages import Command
from runebus_contracts.players import stream_of
from runebus_domain.gacha import NAME as SHOP
from runebus_domain.gacha.shop.content import Shop
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.moves import waiting_seats
from runebus_domain.kernel.opening import pinned_content
from runebus_domain.kernel.reaction import events_in
from runebus_domain.kernel.results import turns_owed
from simulator.clients import Ask, Clients, Script
from simulator.world import World

OPERATOR = "operator.simulator"
PLAYERS = 4
SCENES = 3
EARNEST_MOVES = 30


class Load:
    def __init__(self, world: World, clients: Clients) -> None:
        self._world = world
        self._clients = clients
        self._state = world.store.state
        self._chance = world.timeline.chance
        self._between, self._happens = world.timeline.between, world.timeline.happens
        self._players = [f"player.{number % world.partitions}.p{number}" for number in range(PLAYERS)]
        self._games = sorted(world.system.games)

    def start(self) -> None:
        scenes: dict[Callable[..., Script], float] = {
            self._shop: 8,
            self._duel: 6,
            self._queue: 2,
            self._invite: 1,
            self._bot: 0.4,
            self._host: 1,
        }
        for scene in self._chance.choices(list(scenes), list(scenes.values()), k=SCENES):
            delay = self._between(0, self._chance.choice([300, 20_000]))
            self._clients.start(scene(*self._chance.sample(self._players, 2)), delay)

    def _shop(self, player: str, _: str) -> Script:
        album, sources = stream_of(player, gacha.KIND), self._world.sources
        shop = sources.content(sources.current_content(SHOP), Shop)
        yield Ask(player, album, gacha.TakeStarterPack())
        if self._happens(0.3):
            yield from self._spend(player)
        for _order in range(self._between(2, 4)):
            owned = self._state(album)
            needed = {entry.card for deck in owned.decks.values() for entry in deck}
            cards = sorted(owned.cards) or [0]
            spare = [card for card in cards if card not in needed]
            pull = gacha.Pull(self._chance.choice(list(shop.on_sale(self._world.timeline.now))), "luck")
            orders: list[Command] = [
                pull,
                pull,
                gacha.SellCards(self._chance.choice(spare)) if spare else pull,
                gacha.SellCards(self._chance.choice(spare or cards)),
                gacha.BuyMaterials(self._chance.choice(sorted(shop.settings.materials)), 2),
                gacha.UpgradeCard(self._chance.choice(cards)),
                gacha.UpgradeCard(self._chance.choice(cards)),
                gacha.RotateSeed(),
            ]
            yield Ask(player, album, self._chance.choice(orders))
            yield self._between(0, 100)

    def _spend(self, player: str) -> Script:
        """Leave the wallet too poor for an order or a stake, or nearly."""
        wallet = stream_of(player, ledger.KIND)
        amount = self._between(8_500, 10_000)
        yield Ask(OPERATOR, wallet, ledger.CorrectRunes("debit", amount, "a test", partial=True))
        if self._happens(0.3):
            yield Ask(player, wallet, ledger.ClaimDaily())

    def _duel(self, *players: str) -> Script:
        game = self._chance.choice([name for name in self._games if self._world.system.games[name].stakes])
        for player in players:
            yield Ask(OPERATOR, stream_of(player, matchmaking.KIND), matchmaking.ConfirmAccount())
            if self._happens(0.95):
                yield Ask(player, stream_of(player, gacha.KIND), gacha.TakeStarterPack())
        for player in players:
            bid = self._between(500, 6_000)
            join = matchmaking.JoinQueue(game, "ladder", bid=bid, max_stake=bid + self._between(0, 2_000))
            self._clients.start(self._seek(player, join))
        if self._happens(0.25):
            yield self._between(180, 420)
            yield from self._spend(players[0])

    def _queue(self, *players: str) -> Script:
        game, is_casual = self._chance.choice(self._games), self._happens(0.6)
        join = matchmaking.JoinQueue(game, "casual" if is_casual else "ladder", bots=self._happens(0.3))
        for player in players:
            self._clients.start(self._seek(player, join))
            yield self._between(0, 500)

    def _invite(self, host: str, guest: str) -> Script:
        yield from self._seek(host, matchmaking.Invite(self._chance.choice(self._games)), guest)

    def _bot(self, player: str, _: str) -> Script:
        yield from self._seek(player, matchmaking.PlayBot(self._chance.choice(self._games), "random"))

    def _host(self, *players: str) -> Script:
        """A game server's own match, with no matchmaking."""
        stream = f"{match.KIND}.0.m{self._between(0, 10**6)}"
        create = match.CreateMatch(self._chance.choice(self._games), players, turn_seconds=5)
        yield Ask(OPERATOR, stream, create)
        yield from self._play(stream, players)

    def _seek(self, player: str, request: Command, guest: str | None = None) -> Script:
        profile = stream_of(player, matchmaking.KIND)
        record = yield Ask(player, profile, request)
        if (issued := next(events_in(record, matchmaking.TicketIssued), None)) is None:
            return
        if guest is not None and issued.code is not None:
            self._clients.start(self._seek(guest, matchmaking.AcceptInvitation(issued.code)))
        if self._happens(0.12):
            yield self._between(0, 400)
            cancel = self._happens(0.8)
            yield Ask(player, profile, matchmaking.CancelTicket() if cancel else matchmaking.KeepTicket())
        yield from self._until(lambda: self._state(profile).open is None)
        for seating in list(self._state(profile).playing.values())[-1:]:
            # The first seat's script plays for the whole table.
            if seating.seat == 0:
                yield from self._table(
                    seating.match, [each for each in seating.seats if each in self._players]
                )

    def _table(self, stream: str, players: list[str]) -> Script:
        yield from self._play(stream, tuple(players))
        pairing = pairing_of(stream)
        assert pairing is not None
        if self._happens(0.25):
            if self._happens(0.8):
                yield from self._until(lambda: getattr(self._state(pairing), "step", "") == "settled")
            if self._happens(0.4):
                yield from self._spend(self._chance.choice(players))
            yield Ask(OPERATOR, pairing, VoidMatch("a test"))
        elif self._happens(0.08):
            yield self._between(100, 1_000)
            for player in players:
                self._clients.start(self._seek(player, matchmaking.Rematch()))

    def _play(self, stream: str, players: tuple[str, ...]) -> Script:
        # Loot needs a kill, so a few staked matches are played on in earnest.
        state = self._state(stream)
        is_staked = bool(state and self._world.system.games[state.created.game].stakes)
        is_earnest = is_staked and self._happens(0.04)
        for _ in range(EARNEST_MOVES if is_earnest else self._between(0, 3)):
            if (move := self._move(stream, players, is_earnest)) is not None:
                yield move
                if self._happens(0.15):
                    yield Ask(move.actor, stream, match.Undo())
            yield self._between(0, 200)
        if self._happens(0.6):
            yield from self._make_it_a_contest(stream)
        ending = self._chance.choices(["resign", "abort", "abandon", "race"], [14, 3, 1, 1])[0]
        if ending == "race" and (state := self._state(stream)) and state.deadline:
            yield max(state.deadline.due - self._world.timeline.now, 0) + self._between(0, 200)
        if ending == "abort":
            yield Ask(OPERATOR, stream, match.AbortMatch("a test"))
        elif ending != "abandon":
            yield Ask(self._chance.choice(players), stream, match.Resign())

    def _make_it_a_contest(self, stream: str) -> Script:
        """End turns until leaving gives a result, or few stakes would ever change hands."""
        for _ in range(EARNEST_MOVES):
            state = self._state(stream)
            if state is None or not any(turns_owed(state, seat) for seat in range(len(state.created.seats))):
                return
            game = self._world.system.games[state.created.game]
            content = pinned_content(game, state.created.content, self._world.sources)
            if game.timeout is None or not (waiting := waiting_seats(game, state, content)):
                return
            yield Ask(state.created.seats[waiting[0]], stream, game.timeout(state.state, waiting[0], content))

    def _move(self, stream: str, players: tuple[str, ...], is_earnest: bool) -> Ask | None:
        if (state := self._state(stream)) is None:
            return None
        world, seats = self._world, state.created.seats
        game = world.system.games[state.created.game]
        content = pinned_content(game, state.created.content, world.sources)
        if not (waiting := [seat for seat in waiting_seats(game, state, content) if seats[seat] in players]):
            return None
        seat, dice = self._chance.choice(waiting), Dice(str(self._chance.getrandbits(64)))
        expect = len(world.store.streams[stream]) if self._happens(0.5) else None
        bot = next(iter(bots_of(game).values())) if is_earnest else bots_of(game)["random"]
        return Ask(seats[seat], stream, bot_move(bot, game, state, seat, content, dice), expect)

    def _until(self, holds: Callable[[], bool]) -> Generator[int, Any, None]:
        """Look less and less often, and give up after some minutes."""
        for looks in range(12):
            if holds():
                return
            yield 100 << looks
