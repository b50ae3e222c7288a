"""The audit of the books: each currency balances, an escrow ends up empty, and no hold is orphaned."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from runebus_contracts import ledger, match
from runebus_contracts.ledger import ESCROW, MINT, RAKE, RUNES, SHOP, Purpose
from runebus_domain.kernel import Change


class _Book:
    """One currency: wallets as their entries state them, and the counter-accounts as the amounts add up."""

    def __init__(self) -> None:
        self.balances: dict[str, int] = {}
        self.accounts: Counter[str] = Counter()
        self.last_moved: dict[str, int] = {}
        self.started: set[str] = set()


class Books:
    kinds = (ledger.KIND, match.KIND)

    def __init__(self) -> None:
        self._books: defaultdict[str, _Book] = defaultdict(_Book, {RUNES: _Book()})
        self._holds: dict[tuple[str, str], tuple[ledger.HoldPlaced, int]] = {}
        # When each match finished, or None while it runs.
        self._matches: dict[str, int | None] = {}
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case ledger.Movement():
                    self._move(stream, change, event)
                case ledger.PricePaid(amounts) | ledger.TakenBack(amounts):
                    self._check_debits(stream, change, amounts)
                case ledger.HoldPlaced():
                    self._holds[stream, event.hold] = (event, change.at)
                case ledger.HoldCaptured() | ledger.HoldReleased():
                    self._holds.pop((stream, event.hold), None)
                case match.MatchCreated():
                    self._matches[stream] = None
                case match.MatchFinished():
                    self._matches[stream] = change.at

    def _move(self, wallet: str, change: Change, entry: ledger.Movement) -> None:
        where, currency, gain = f"{wallet}@{change.version}", ledger.currency_of(entry), ledger.gain_of(entry)
        book, unit = self._books[currency], "" if currency == RUNES else f" {currency}"
        if entry.balance != (expected := book.balances.get(wallet, 0) + gain):
            self._faults.append(
                (where, f"the balance is {entry.balance:,}{unit}, but the entry makes it {expected:,}")
            )
        if entry.balance < 0:
            self._faults.append((where, f"the wallet is overdrawn by {-entry.balance:,} {currency}"))
        if entry.purpose == Purpose.START:
            if wallet in book.started:
                self._faults.append((where, f"the starting {currency} are minted a second time"))
            book.started.add(wallet)
        book.balances[wallet] = entry.balance
        book.accounts[entry.account] -= gain
        book.last_moved[entry.account] = max(book.last_moved.get(entry.account, 0), change.at)

    def _check_debits(self, wallet: str, change: Change, amounts: dict[str, int]) -> None:
        debits = [each for each in change.events if isinstance(each, ledger.DEBITS)]
        if (debited := {ledger.currency_of(each): each.amount for each in debits}) != amounts:
            fault = f"the record says that it took {amounts}, but its debits are {debited}"
            self._faults.append((f"{wallet}@{change.version}", fault))

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for currency, book in self._books.items():
            yield from self._differences_in(currency, book, settled_before)
        for (wallet, _), (hold, at) in self._holds.items():
            if at < settled_before and (over := self._why_over(hold.account, settled_before)):
                yield wallet, f"the hold {hold.hold} of {hold.amount:,} {hold.currency} is orphaned: {over}"

    def _differences_in(self, currency: str, book: _Book, settled_before: int) -> Iterator[tuple[str, str]]:
        if total := sum(book.balances.values()) + book.accounts.total():
            where = "the books" if currency == RUNES else f"the books of {currency}"
            yield where, f"the wallets and the counter-accounts add up to {total:,}, not 0"
        for account, amount in book.accounts.items():
            if amount and account.startswith(ESCROW) and book.last_moved[account] < settled_before:
                if over := self._why_over(account, settled_before):
                    yield account, f"it holds {amount:,} {currency}, and {over}"
                elif amount < 0:
                    yield account, f"it has paid out {-amount:,} {currency} more than it took in"

    def _why_over(self, escrow: str, settled_before: int) -> str | None:
        """Only the service that owns another kind of stream knows when that is over, and checks it."""
        stream = escrow.removeprefix(ESCROW)
        if not stream.startswith(f"{match.KIND}."):
            return None
        if stream not in self._matches:
            return f"{stream} doesn't exist"
        finished = self._matches[stream]
        return f"{stream} has finished" if finished is not None and finished < settled_before else None

    def figures(self) -> dict[str, int]:
        figures = {}
        for currency, book in sorted(self._books.items(), key=lambda each: (each[0] != RUNES, each[0])):
            accounts = book.accounts
            figures[f"{currency}_minted"] = -accounts[MINT]
            figures[f"{currency}_in_wallets"] = sum(book.balances.values())
            figures[f"{currency}_in_shop"] = accounts[SHOP]
            if accounts[RAKE]:
                figures[f"{currency}_in_rake"] = accounts[RAKE]
            figures[f"{currency}_in_escrow"] = (
                accounts.total() - accounts[MINT] - accounts[SHOP] - accounts[RAKE]
            )
            figures[f"{currency}_held"] = sum(
                hold.amount for hold, _ in self._holds.values() if hold.currency == currency
            )
        return figures
