"""Counts of finished matches, and the rates that follow from them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from msgspec import Struct

from runebus_contracts.match import SeatOutcome, outcome_of
from runebus_domain.kernel.intervals import CONFIDENCE, Rate
from runebus_domain.kernel.teams import seats_by_team


class Played(Struct, frozen=True):
    """One match. `ranks`, `bots`, `traits` and `teams` are by seat."""

    ranks: tuple[int, ...]
    reason: str
    moves: int
    events: int
    bots: Sequence[str]
    traits: Sequence[Mapping[str, Sequence[str]]]
    teams: tuple[int, ...] = ()


class TraitFigures(Struct, frozen=True):
    """Each seat with the trait counts once a match. `contested` leaves out matches where all had it."""

    name: str
    wins: Rate
    contested: Rate
    draws: int
    mean_events: float


class Length(Struct, frozen=True):
    mean: float
    median: float
    least: int
    most: int


class BalanceFigures(Struct, frozen=True):
    matches: int
    confidence: float
    draws: Rate
    moves: Length
    events: Length
    reasons: dict[str, int]
    seats: list[TraitFigures]
    bots: list[TraitFigures]
    traits: dict[str, list[TraitFigures]]
    teams: list[TraitFigures]


class Tally:
    """Whole numbers only, so the order in which matches are added makes no difference."""

    def __init__(self) -> None:
        self.matches = 0
        self._draws = 0
        self._moves, self._events, self._reasons = Counter[int](), Counter[int](), Counter[str]()
        self._seats, self._teams, self._bots = _Rows(), _Rows(), _Rows()
        self._traits: defaultdict[str, _Rows] = defaultdict(_Rows)

    def add(self, match: Played) -> None:
        self.matches += 1
        seats = range(len(match.ranks))
        outcomes = [outcome_of(match.ranks, match.teams, seat) for seat in seats]
        self._draws += "draw" in outcomes
        self._moves[match.moves] += 1
        self._events[match.events] += 1
        self._reasons[match.reason] += 1
        self._seats.add(match, outcomes, [[str(seat)] for seat in seats])
        # A team is one trial, however many seats it has, or the intervals would be too narrow.
        teams = seats_by_team(match.teams, len(seats))
        by_team = [outcomes[team[0]] for team in teams]
        self._bots.add(match, by_team, [[match.bots[seat] for seat in team] for team in teams])
        if match.teams:
            self._teams.add(match, by_team, [[str(match.teams[team[0]])] for team in teams])
        for kind in {kind for traits in match.traits for kind in traits}:
            self._traits[kind].add(match, outcomes, [traits.get(kind, ()) for traits in match.traits])

    def figures(self) -> BalanceFigures:
        return BalanceFigures(
            self.matches,
            CONFIDENCE,
            Rate.observed(self._draws, self.matches),
            _length(self._moves),
            _length(self._events),
            dict(sorted(self._reasons.items(), key=lambda item: (-item[1], item[0]))),
            sorted(self._seats.rows(), key=lambda row: int(row.name)),
            self._bots.rows(),
            {kind: rows.rows() for kind, rows in sorted(self._traits.items())},
            sorted(self._teams.rows(), key=lambda row: int(row.name)),
        )


class _Rows:
    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, match: Played, outcomes: Sequence[SeatOutcome], named: Sequence[Sequence[str]]) -> None:
        """`outcomes` and `named` are both by seat, or both by team."""
        for outcome, names in zip(outcomes, named, strict=True):
            won, drew = outcome == "win", outcome == "draw"
            for name in set(names):
                counts = self._counts[name]
                counts.update(played=1, wins=int(won), draws=int(drew), events=match.events)
                if not all(name in others for others in named):
                    counts.update(contested=1, contested_wins=int(won))

    def rows(self) -> list[TraitFigures]:
        """The best first."""
        rows = [
            TraitFigures(
                name,
                Rate.observed(counts["wins"], counts["played"]),
                Rate.observed(counts["contested_wins"], counts["contested"]),
                counts["draws"],
                counts["events"] / counts["played"],
            )
            for name, counts in self._counts.items()
        ]
        return sorted(rows, key=lambda row: (-(row.wins.rate or 0), row.name))


def _length(counts: Counter[int]) -> Length:
    lengths = sorted(counts.elements())
    return Length(sum(lengths) / len(lengths), median(lengths), lengths[0], lengths[-1])
