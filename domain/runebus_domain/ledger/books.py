"""The audit of the books: they balance, a finished match's escrow is empty, and no hold is orphaned."""

from collections import Counter
from collections.abc import Iterator

from runebus_contracts import ledger, match
from runebus_contracts.ledger import ESCROW, MINT, SHOP, Purpose
from runebus_domain.kernel import Change


class Books:
    kinds = (ledger.KIND, match.KIND)

    def __init__(self, *, has_shop: bool = True) -> None:
        self._has_shop = has_shop
        # Wallets as their entries state them, and the counter-accounts as the amounts add up.
        self._balances: dict[str, int] = {}
        self._accounts: Counter[str] = Counter()
        self._last_moved: dict[str, int] = {}
        self._started: set[str] = set()
        self._holds: dict[tuple[str, str], tuple[ledger.HoldPlaced, int]] = {}
        # When each match finished, or None while it runs.
        self._matches: dict[str, int | None] = {}
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case ledger.Movement():
                    self._move(stream, change, event)
                case ledger.HoldPlaced():
                    self._holds[stream, event.hold] = (event, change.at)
                case ledger.HoldCaptured() | ledger.HoldReleased():
                    self._holds.pop((stream, event.hold), None)
                case match.MatchCreated():
                    self._matches[stream] = None
                case match.MatchFinished():
                    self._matches[stream] = change.at

    def _move(self, wallet: str, change: Change, entry: ledger.Movement) -> None:
        where = f"{wallet}@{change.version}"
        gain = entry.amount if isinstance(entry, ledger.RunesCredited) else -entry.amount
        if entry.balance != (expected := self._balances.get(wallet, 0) + gain):
            self._faults.append(
                (where, f"the balance is {entry.balance:,}, but the entry makes it {expected:,}")
            )
        if entry.balance < 0:
            self._faults.append((where, f"the wallet is overdrawn by {-entry.balance:,} runes"))
        if entry.purpose == Purpose.START:
            if wallet in self._started:
                self._faults.append((where, "the starting runes are minted a second time"))
            self._started.add(wallet)
        self._balances[wallet] = entry.balance
        self._accounts[entry.account] -= gain
        self._last_moved[entry.account] = max(self._last_moved.get(entry.account, 0), change.at)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        if total := sum(self._balances.values()) + self._accounts.total():
            yield "the books", f"the wallets and the counter-accounts add up to {total:,}, not 0"
        for account, runes in self._accounts.items():
            if runes and account.startswith(ESCROW) and self._last_moved[account] < settled_before:
                if over := self._why_over(account, settled_before):
                    yield account, f"it holds {runes:,} runes, and {over}"
                elif runes < 0:
                    yield account, f"it has paid out {-runes:,} runes more than it took in"
        for (wallet, _), (hold, at) in self._holds.items():
            if at < settled_before and (over := self._why_over(hold.account, settled_before)):
                yield wallet, f"the hold {hold.hold} of {hold.amount:,} runes is orphaned: {over}"

    def _why_over(self, escrow: str, settled_before: int) -> str | None:
        stream = escrow.removeprefix(ESCROW)
        if stream not in self._matches:
            return f"{stream} doesn't exist"
        finished = self._matches[stream]
        return f"{stream} has finished" if finished is not None and finished < settled_before else None

    def figures(self) -> dict[str, int]:
        minted, in_shop = -self._accounts[MINT], self._accounts[SHOP]
        return {
            "runes_minted": minted,
            "runes_in_wallets": sum(self._balances.values()),
            **({"runes_in_shop": in_shop} if in_shop or self._has_shop else {}),
            "runes_in_escrow": self._accounts.total() + minted - in_shop,
            "runes_held": sum(hold.amount for hold, _ in self._holds.values()),
        }
