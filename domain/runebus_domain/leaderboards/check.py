"""The audit of leaderboards: each score counts once, the prizes follow from them, and each is given once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from runebus_contracts import inventory, matchmaking
from runebus_contracts import leaderboards as messages
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.bundles import Bundle
from runebus_contracts.leaderboards import ladder_board, period_stream, prize_cause
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change
from runebus_domain.leaderboards.decider import BoardPeriod, evolve
from runebus_domain.leaderboards.totals import Totals

# About five minutes.
MOST_WAITS = 10


@dataclass
class _Seen:
    state: BoardPeriod = field(default_factory=BoardPeriod)
    last_at: int = 0
    closed_at: int | None = None
    # By cause, but for those that were removed.
    scores: dict[str, messages.ScoresAdded] = field(default_factory=dict)
    prizes: list[tuple[messages.Prize, int]] = field(default_factory=list)


class PrizesFollowScores:
    kinds = (messages.KIND, inventory.KIND, matchmaking.KIND, pairings.KIND)

    def __init__(self, has_ladders: bool = True) -> None:
        """Without matchmaking, an audit reads no profiles."""
        self._has_ladders = has_ladders
        self._periods: defaultdict[str, _Seen] = defaultdict(_Seen)
        self._barrings: list[tuple[int, messages.BarredSet]] = []
        # By period, and then by the profile's record: the time and the trophies.
        self._results: defaultdict[str, dict[str, tuple[int, dict[str, int]]]] = defaultdict(dict)
        self._voided: dict[str, int] = {}
        # By cause and player.
        self._given: dict[tuple[str, str], tuple[Bundle, int]] = {}
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        where = f"{stream}@{change.version}"
        for event in change.events:
            match event:
                case inventory.BundleGiven() if event.cause.startswith(prize_cause("")):
                    if (event.cause, owner_of(stream)) in self._given:
                        self._faults.append((where, f"the prize of {event.cause} is given a second time"))
                    self._given[event.cause, owner_of(stream)] = (event.bundle, change.at)
                case matchmaking.ResultRecorded() | matchmaking.ResultVoided() if event.season:
                    period = period_stream(ladder_board(event.game), event.season.starts)
                    self._results[period][where] = (change.at, {owner_of(stream): event.trophies})
                case pairings.MatchVoided():
                    self._voided[pairings.match_of(stream)] = change.at
                case messages.BarredSet():
                    self._barrings.append((change.at, event))
                case _ if isinstance(event, messages.EVENTS):
                    self._see_own(self._periods[stream], where, event, change.at)

    def _see_own(self, seen: _Seen, where: str, event: Event, at: int) -> None:
        seen.state, seen.last_at = evolve(seen.state, event), at
        match event:
            case messages.ScoresAdded():
                if event.cause in seen.scores:
                    self._faults.append((where, f"{event.cause} is counted a second time"))
                seen.scores[event.cause] = event
            case messages.ScoresRemoved():
                seen.scores.pop(event.cause, None)
            case messages.PeriodClosed():
                seen.closed_at = at
            case messages.PlacesAwarded():
                seen.prizes += ((each, at) for each in event.prizes)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for stream, seen in self._periods.items():
            for cause in (
                *self._score_faults(stream, seen, settled_before),
                *self._rank_faults(seen, settled_before),
            ):
                yield stream, cause
        awarded = self._awarded()
        for (cause, player), (bundle, at) in awarded.items():
            if (cause, player) in self._given and self._given[cause, player][0] != bundle:
                yield player, f"the prize of {cause} was given with another bundle than was awarded"
            elif (cause, player) not in self._given and at < settled_before:
                yield player, f"the prize of {cause} was awarded, and not given"
        for (cause, player), (_, at) in self._given.items():
            if (cause, player) not in awarded and at < settled_before:
                yield player, f"the prize of {cause} was given, and not awarded"

    def _score_faults(self, stream: str, seen: _Seen, settled_before: int) -> Iterator[str]:
        if (terms := seen.state.terms) is None:
            return
        results, until = self._results.get(stream, {}), min(terms.ends or settled_before, settled_before)
        for cause, (at, _) in results.items():
            if at < until and cause not in seen.scores:
                yield f"the ladder's result {cause} isn't counted"
        for cause, added in seen.scores.items():
            is_ladder = terms.board.startswith(messages.LADDER_PREFIX) and added.at < settled_before
            if is_ladder and self._has_ladders and results.get(cause, (0, None))[1] != added.scores:
                yield f"{cause} has no ladder result with these trophies"
            if self._voided.get(cause, until) < until:
                yield f"{cause} was voided in the period, and still counts"

    def _rank_faults(self, seen: _Seen, settled_before: int) -> Iterator[str]:
        state = seen.state
        if state.status == "ended" and state.waits > MOST_WAITS:
            yield "it has ended, and is stuck waiting for its last scores"
        if state.status == "closed" and seen.last_at < settled_before:
            yield "it is closed, and its places aren't all awarded"
        if state.status != "paid" or state.terms is None or seen.closed_at is None:
            return
        totals = Totals(state.terms)
        for added in seen.scores.values():
            totals.add(added)
        is_barred = {each.player: each.barred for at, each in self._barrings if at < seen.closed_at}
        due = set(totals.winners({player for player, barred in is_barred.items() if barred}))
        awarded = [messages.Place(each.rank, each.player, each.score) for each, _ in seen.prizes]
        if len(set(awarded)) < len(awarded):
            yield "a place is awarded a second time"
        for place in sorted(due.symmetric_difference(awarded), key=lambda each: (each.rank, each.player)):
            wrong = "has no prize for" if place in due else "has a prize, and the scores don't give them"
            yield f"{place.player} {wrong} rank {place.rank:,} with {place.score:,}"

    def _awarded(self) -> dict[tuple[str, str], tuple[Bundle, int]]:
        return {
            (prize_cause(stream), prize.player): (prize.bundle, at)
            for stream, seen in self._periods.items()
            for prize, at in seen.prizes
        }

    def figures(self) -> dict[str, int]:
        awarded = self._awarded()
        return {
            "board_periods": len(self._periods),
            "board_prizes": len(awarded),
            "board_prizes_owed": len(awarded.keys() - self._given.keys()),
        }
