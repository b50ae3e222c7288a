"""The audit of results: what a match announces is what the wallets were paid."""

from collections import Counter
from collections.abc import Iterator

from runebus_contracts import ledger, match
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change


class Payouts:
    kinds = (match.KIND, ledger.KIND, pairings.KIND)

    def __init__(self) -> None:
        self._running: dict[str, match.MatchCreated] = {}
        # By match: its seats, its ending and the time of that.
        self._finished: dict[str, tuple[tuple[str, ...], match.MatchFinished, int]] = {}
        self._returned: set[str] = set()
        self._voided: set[str] = set()
        self._last_step: dict[str, int] = {}
        self._never_held = 0
        # By match and player.
        self._paid: Counter[tuple[str, str]] = Counter()
        self._looted: Counter[tuple[str, str]] = Counter()

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case match.MatchCreated():
                    self._running[stream] = event
                case match.MatchStakesReturned():
                    self._returned.add(stream)
                case match.MatchFinished():
                    self._see_finish(stream, event, change.at)
                case ledger.RunesCredited(purpose=ledger.Purpose.PAYOUT):
                    self._paid[event.cause, owner_of(stream)] += event.amount
                case ledger.LootCounted():
                    self._looted[event.cause, owner_of(stream)] += event.amount + event.withheld
                case pairings.MatchVoided():
                    self._voided.add(pairings.match_of(stream))
        if stream.startswith(f"{pairings.KIND}."):
            self._last_step[pairings.match_of(stream)] = change.at

    def _see_finish(self, stream: str, finished: match.MatchFinished, at: int) -> None:
        created = self._running.pop(stream)
        if not any((*finished.payouts, *finished.loot)):
            return
        # The first kernel rules announced the game's score as payouts in every mode, and nothing is owed.
        if created.kernel_rules == 1 and not (created.pairing and created.rated):
            self._never_held += 1
        else:
            self._finished[stream] = (created.seats, finished, at)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        """A void takes the result back, and so clears what is wrong with it."""
        for name in sorted(self._returned - self._voided):
            yield name, "its game's payouts don't add up to the stakes, which were returned; void it"
        for name, (seats, finished, at) in self._finished.items():
            if name in self._voided or max(at, self._last_step.get(name, at)) >= settled_before:
                continue
            for actor, payout, loot in zip(seats, finished.payouts, finished.loot, strict=True):
                if (paid := self._paid[name, actor]) != payout:
                    yield (
                        name,
                        f"it announces a payout of {payout:,} runes for {actor}, who was paid {paid:,}",
                    )
                if (counted := self._looted[name, actor]) != min(max(loot, 0), ledger.MAX_AMOUNT):
                    yield (
                        name,
                        f"it announces {loot:,} runes of loot for {actor}, whose wallet has {counted:,}",
                    )

    def figures(self) -> dict[str, int]:
        return {"old_unstaked_payouts": self._never_held} if self._never_held else {}
