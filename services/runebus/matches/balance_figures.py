"""Counts of finished matches, and the rates that follow from them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from msgspec import Struct

from runebus_domain.kernel.intervals import CONFIDENCE, Rate


class Played(Struct, frozen=True):
    """One match. `ranks`, `bots` and `traits` are by seat."""

    ranks: tuple[int, ...]
    reason: str
    moves: int
    events: int
    bots: Sequence[str]
    traits: Sequence[Mapping[str, Sequence[str]]]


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


class Tally:
    """Whole numbers only, so the order in which matches are added makes no difference."""

    def __init__(self) -> None:
        self.matches = 0
        self._draws = 0
        self._moves, self._events, self._reasons = Counter[int](), Counter[int](), Counter[str]()
        self._seats, self._bots = _Rows(), _Rows()
        self._traits: defaultdict[str, _Rows] = defaultdict(_Rows)

    def add(self, match: Played) -> None:
        self.matches += 1
        self._draws += match.ranks.count(1) != 1
        self._moves[match.moves] += 1
        self._events[match.events] += 1
        self._reasons[match.reason] += 1
        self._seats.add(match, [[str(seat)] for seat in range(len(match.ranks))])
        self._bots.add(match, [[bot] for bot in match.bots])
        for kind in {kind for traits in match.traits for kind in traits}:
            self._traits[kind].add(match, [traits.get(kind, ()) for traits in match.traits])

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
        )


class _Rows:
    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, match: Played, names_by_seat: Sequence[Sequence[str]]) -> None:
        is_drawn = match.ranks.count(1) != 1
        for rank, names in zip(match.ranks, names_by_seat, strict=True):
            won, drew = rank == 1 and not is_drawn, rank == 1 and is_drawn
            for name in set(names):
                counts = self._counts[name]
                counts.update(played=1, wins=int(won), draws=int(drew), events=match.events)
                if not all(name in others for others in names_by_seat):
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
