"""Leaderboards on the simulated bus, with the real matchmaking, inventory and ledger."""

import tomllib
from datetime import UTC, datetime

import msgspec

from runebus.features.leaderboards.service import SERVICE
from runebus.features.matchmaking.service import SERVICE as MATCHMAKING
from runebus.testing import SimulatedBus
from runebus_contracts import keys, match, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.players import stream_of
from runebus_domain.games.race import Add
from runebus_domain.kernel.content import content_hash

ANN, BOB, CAT, DAN = (f"player.0.{name}" for name in ("ann", "bob", "cat", "dan"))
ADA = "operator.ada"
HOUR, DAY = 3_600, 86_400
FOLDER = SERVICE.content["leaderboards"]
REWARDS = """rewards = [
    { top = 1, reward = { currencies = { runes = 100 } } },
    { top = 3, reward = { currencies = { runes = 7 } } }]"""


def time_of(ms):
    return datetime.fromtimestamp(ms // 1000, UTC).isoformat()


def content_of(**files):
    return FOLDER.build({f"{name}.toml": tomllib.loads(text) for name, text in files.items()})


class Arena:
    """It opens an hour into a day, which is `today`."""

    def __init__(self, **options):
        self.bus = SimulatedBus(SERVICE, MATCHMAKING, **options)
        self.bus.advance((HOUR - self.bus.now // 1000) % DAY)
        self.today = self.bus.now // (DAY * 1000) * DAY * 1000

    def day(self, number):
        return time_of(self.today + round(number * DAY * 1000))

    def go_to(self, day):
        self.bus.advance(max(self.today + day * DAY * 1000 - self.bus.now, 0) / 1000)

    def publish(self, **files):
        blob, data = msgspec.json.encode(content_of(**files)), self.bus._world.data
        write = data.begin_write()
        data.set(keys.content(content_hash(blob)), blob)
        data.set_field(keys.CURRENT_CONTENT, "leaderboards", content_hash(blob).encode())
        data.acknowledge(write)

    def seasons(self, more="", starts=0, reset="{ keep_percent = 50 }"):
        self.publish(
            seasons=f'[race]\nstarts = {self.day(starts)}\nevery = "day"\nreset = {reset}\n{REWARDS}\n{more}'
        )

    def begin(self, *players, amounts=(1, 1, 1, 1)):
        """A ladder match in which both have played long enough for it to count."""
        profiles = [stream_of(each, "profile") for each in players]
        # A fault can outlast a ticket.
        while not self.bus.state(profiles[0]).playing:
            for player, profile in zip(players, profiles, strict=True):
                self.bus.send(profile, matchmaking.JoinQueue("race", "ladder"), actor=player)
            self.bus.advance(20)
        (stream,) = self.bus.state(profiles[0]).playing
        seats = self.bus.state(stream).created.seats
        for number, amount in enumerate(amounts):
            self.bus.send(stream, Add(amount), actor=seats[number % 2])
        return stream

    def end(self, stream, loser):
        self.bus.send(stream, match.Resign(), actor=loser)
        self.bus.run_until_quiet()
        return stream

    def play(self, winner, loser, **options):
        return self.end(self.begin(winner, loser, **options), loser)

    def void(self, stream):
        assert self.bus.send(pairings.pairing_of(stream), pairings.VoidMatch("cheating"), actor=ADA).ok
        self.bus.run_until_quiet()

    def trophies(self, player):
        return self.bus.state(stream_of(player, "profile")).standing("race").trophies

    def events(self, stream, type):
        return [each for record in self.bus.records(stream) for each in record.events if each["type"] == type]

    def prizes(self, board="ladder-race"):
        """For each period, the oldest first, the winners' ranks and scores."""
        return [
            {
                prize["player"]: (prize["rank"], prize["score"])
                for each in self.events(stream, "places_awarded")
                for prize in each["prizes"]
            }
            for stream in sorted(self.bus.streams("board"))
            if stream.startswith(f"board.0.{board}-")
        ]

    def paid(self, player):
        credits = self.events(stream_of(player, "wallet"), "runes_credited")
        return [each["amount"] for each in credits if each["purpose"] == "leaderboard"]
