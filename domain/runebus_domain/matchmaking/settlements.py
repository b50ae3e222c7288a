"""Matchmaking's audit: no pairing is stuck, and each match pays its runes and trophies once."""

from collections import Counter
from collections.abc import Iterator

from runebus_contracts import ledger, match, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change
from runebus_domain.matchmaking.pairing.state import RESTING, Pairing, evolve

_PAID = (ledger.Purpose.PAYOUT, ledger.Purpose.LOOT)


class Settlements:
    kinds = (pairings.KIND, matchmaking.KIND, ledger.KIND, match.KIND)

    def __init__(self) -> None:
        # By match: its pairing and when that last moved, and when the match began and ended.
        self._pairings: dict[str, tuple[Pairing, int]] = {}
        self._created: set[str] = set()
        self._finished: dict[str, int] = {}
        self._outcomes: dict[str, tuple[match.SeatOutcome, ...]] = {}
        # By match and player.
        self._results: dict[tuple[str, str], tuple[int, int]] = {}
        self._voided: set[tuple[str, str]] = set()
        self._corrected: set[tuple[str, str]] = set()
        self._paid: Counter[tuple[str, str]] = Counter()
        self._trophies: Counter[tuple[str, str]] = Counter()
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            if isinstance(event, pairings.EVENTS):
                name = pairings.match_of(stream)
                before = self._pairings[name][0] if name in self._pairings else None
                self._pairings[name] = (evolve(before, event), change.at)
            elif isinstance(event, matchmaking.ResultRecorded | matchmaking.ResultVoided):
                self._see_result(stream, change, event)
            elif isinstance(event, matchmaking.TrophiesReset):
                self._see_trophies(stream, change, event)
            elif isinstance(event, ledger.RunesCredited) and event.purpose in _PAID:
                self._paid[event.cause, owner_of(stream)] += event.amount
            elif isinstance(event, ledger.CorrectionFellShort) or (
                isinstance(event, ledger.Movement) and event.purpose == ledger.Purpose.CORRECTION
            ):
                self._corrected.add((event.cause, owner_of(stream)))
            elif isinstance(event, match.MatchCreated) and event.pairing is not None:
                self._created.add(stream)
            elif isinstance(event, match.MatchFinished) and stream in self._created:
                self._finished[stream] = change.at
                self._outcomes[stream] = match.outcomes_of(event)

    def _see_result(
        self, profile: str, change: Change, event: matchmaking.ResultRecorded | matchmaking.ResultVoided
    ) -> None:
        where, player = f"{profile}@{change.version}", owner_of(profile)
        if isinstance(event, matchmaking.ResultVoided):
            self._voided.add((event.match, player))
        elif (event.match, player) in self._results:
            self._faults.append((where, f"{event.match} is recorded a second time"))
        else:
            self._results[event.match, player] = (event.trophies_change, change.at)
        if event.trophies_change and event.mode != "ladder":
            self._faults.append((where, f"a {event.mode} match changes the trophies"))
        self._see_trophies(profile, change, event)

    def _see_trophies(
        self,
        profile: str,
        change: Change,
        event: matchmaking.ResultRecorded | matchmaking.ResultVoided | matchmaking.TrophiesReset,
    ) -> None:
        where, player = f"{profile}@{change.version}", owner_of(profile)
        if event.trophies != (expected := self._trophies[player, event.game] + event.trophies_change):
            self._faults.append((where, f"there are {event.trophies:,} trophies, and should be {expected:,}"))
        self._trophies[player, event.game] = event.trophies

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for name, (pairing, at) in self._pairings.items():
            if at < settled_before:
                where = pairings.KIND + name.removeprefix(match.KIND)
                yield from ((where, cause) for cause in self._faults_of(name, pairing, settled_before))
        for (name, player), (_, at) in self._results.items():
            if at < settled_before and name not in self._finished:
                yield player, f"a result is recorded for {name}, which hasn't finished"

    def _faults_of(self, name: str, pairing: Pairing, settled_before: int) -> Iterator[str]:
        if pairing.step not in RESTING:
            yield f"it is stuck at {pairing.step}, waiting for {', '.join(pairing.awaited) or name}"
        elif pairing.step == "failed" and name in self._created:
            yield f"it failed, but {name} exists"
        elif pairing.step == "playing" and self._finished.get(name, settled_before) < settled_before:
            yield f"it is stuck: {name} has finished, and isn't settled"
        elif pairing.step == "settled":
            outcomes = dict(zip(pairing.seats, self._outcomes.get(name, ()), strict=False))
            for player, result in pairing.results.items():
                if (outcome := outcomes.get(player, result.outcome)) != result.outcome:
                    yield f"{player} has a {result.outcome}, and the match gives a {outcome}"
                owed = pairing.payouts.get(player, 0) + result.loot
                if (paid := self._paid[name, player]) != owed:
                    yield f"{player} was paid {paid:,} runes, and not {owed:,}"
                if self._results.get((name, player), (None,))[0] != pairing.amounts[player]:
                    yield f"{player}'s profile doesn't have its change of {pairing.amounts[player]} trophies"
                if pairing.voided and (name, player) not in self._voided:
                    yield f"it is void, but {player}'s result stands"
                if pairing.voided and result.runes + result.loot and (name, player) not in self._corrected:
                    yield f"it is void, but {player}'s runes stand"

    def figures(self) -> dict[str, int]:
        steps = Counter(pairing.step for pairing, _ in self._pairings.values())
        return {
            "pairings_settled": steps["settled"],
            "pairings_failed": steps["failed"],
            "pairings_open": steps.total() - steps["settled"] - steps["failed"],
            "trophies": self._trophies.total(),
        }
