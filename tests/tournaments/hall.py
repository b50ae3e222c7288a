"""A tournament on the simulated bus, in a game whose result the first seat declares."""

from msgspec.structs import replace

from runebus.features.inventory.service import SERVICE as INVENTORY
from runebus.features.matchmaking.service import matchmaking_service
from runebus.features.tournaments.service import tournaments_service
from runebus.testing import SimulatedBus
from runebus_contracts import ledger
from runebus_contracts import tournaments as messages
from runebus_contracts.players import stream_of
from runebus_domain.tournaments.viewer import report
from tests.matchmaking import wager

STREAM = "tournament.0.cup"
OPERATOR = "operator.ada"
PLAYERS = [f"player.0.p{number}" for number in range(8)]
ANN, BOB, CAT, DAN = PLAYERS[:4]
DUEL = replace(wager.GAME, name="duel", stakes=None)
TUG = replace(wager.TEAM_GAME, stakes=None)


def new_bus(games=(DUEL, TUG), **options):
    by_name = {game.name: game for game in games}
    services = (tournaments_service(by_name), matchmaking_service(by_name), INVENTORY)
    return SimulatedBus(*services, games=games, **options)


class Hall:
    """`players` have joined. Without a time to start, it has started."""

    def __init__(self, format, players=4, *, game="duel", bus=None, start=True, **terms):
        self.bus = bus or new_bus()
        self.players = PLAYERS[:players]
        if "starts_in" in terms:
            terms["starts_at"] = self.bus.now + terms.pop("starts_in") * 1000
        self.do(messages.CreateTournament(messages.TournamentTerms(game, format, **terms)))
        for player in self.players:
            self.do(messages.JoinTournament(), player)
        if start and "starts_at" not in terms:
            self.do(messages.StartTournament())

    def do(self, command, actor=OPERATOR, stream=STREAM):
        record = self.bus.send(stream, command, actor=actor)
        assert record.ok, record.error
        self.bus.run_until_quiet()

    def refusal(self, command, actor=OPERATOR):
        return self.bus.send(STREAM, command, actor=actor).error.code

    @property
    def report(self):
        return report(STREAM, self.bus.state(STREAM))

    @property
    def live(self):
        return [board for board in self.report.rounds[-1] if board.outcome == "playing"]

    def board_of(self, player, round=-1):
        return next(board for board in self.report.rounds[round] if player in board.players)

    def end(self, board, winner):
        """With None, it is a draw."""
        seat = None if winner is None else board.players.index(winner)
        self.do(
            wager.Declare(seat), min(board.players, key=lambda each: each.startswith("bot.")), board.match
        )

    def play_round(self, winner=min):
        for board in self.live:
            self.end(board, winner(board.players))

    def play_out(self, winner=min):
        while self.report.status == "running":
            assert self.live
            self.play_round(winner)
        assert self.bus.audit() == []

    def gains(self):
        """What the tournament has given or cost each player, in runes."""
        return [
            sum(
                event["amount"] * (1 if event["type"] == "runes_credited" else -1)
                for record in self.bus.records(stream_of(player, ledger.KIND))
                for event in record.events
                if event["type"] in ("runes_credited", "runes_debited") and event["purpose"] != "start"
            )
            for player in self.players
        ]

    def table(self):
        return [(each.rank, each.player, each.points) for each in self.report.standings]
