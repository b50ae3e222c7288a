"""From a period's scores to each player's total, and from those to the ranks that are rewarded."""

from collections.abc import Collection, Iterable, Iterator

from runebus_contracts.leaderboards import MAX_TOTAL, Order, PeriodTerms, Place, ScoresAdded, Scoring


def sign_of(order: Order) -> int:
    """Times this, a higher score is always the better."""
    return 1 if order == "highest" else -1


def combined(values: Iterable[int], score: Scoring, order: Order) -> int:
    """Of at least one value, in the order in which they came."""
    if score == "sum":
        return sum(values)
    return list(values)[-1] if score == "latest" else max(values) if order == "highest" else min(values)


class Totals:
    """Give it a period's scores in the order of its stream, without those that were removed."""

    def __init__(self, terms: PeriodTerms) -> None:
        self._terms = terms
        self.times: dict[str, int] = {}
        self.by_player: dict[str, int] = {}

    def add(self, added: ScoresAdded) -> None:
        for player, score in added.scores.items():
            if self._terms.score == "latest":
                # Matches of different partitions may be counted in any order.
                if added.at < self.times.get(player, 0):
                    continue
                self.times[player] = added.at
            total = score
            if player in self.by_player:
                total = combined((self.by_player[player], score), self._terms.score, self._terms.order)
            self.by_player[player] = min(max(total, -MAX_TOTAL), MAX_TOTAL)

    def ranked(self, barred: Collection[str]) -> int:
        return sum(player not in barred for player in self.by_player)

    def winners(self, barred: Collection[str]) -> Iterator[Place]:
        """The best first. All who share a rank get its whole reward."""
        sign = sign_of(self._terms.order)
        ordered = sorted(
            (-sign * score, each) for each, score in self.by_player.items() if each not in barred
        )
        rank, before = 0, None
        for place, (key, player) in enumerate(ordered, 1):
            rank, before = rank if key == before else place, key
            if self._terms.reward_for(rank) is None:
                return
            yield Place(rank, player, self.by_player[player])
