"""Every way in which the ledger itself makes or unmakes money."""

from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import MINT, RUNES, LedgerCode, Purpose
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context, acting_operator
from runebus_domain.ledger.currencies import unknown
from runebus_domain.ledger.terms import DAY_MS, LedgerTerms, current_content, current_terms
from runebus_domain.ledger.wallet import Wallet


def why_no_claim(wallet: Wallet, terms: LedgerTerms, at: int) -> Refusal | None:
    if at // DAY_MS <= wallet.claim_day:
        return Refusal(
            LedgerCode.ALREADY_CLAIMED, "today's runes are claimed; the next day starts at 00:00 UTC"
        )
    # Held runes count, or a stake would make a rich player poor enough.
    if wallet.balance >= terms.claim_below:
        offer = f"you can claim {terms.claim_runes:,} runes a day while you have under {terms.claim_below:,}"
        cause = f"{offer}, and you have {wallet.balance:,}"
        return Refusal(LedgerCode.TOO_RICH_TO_CLAIM, cause)
    return None


def claim(wallet: Wallet, context: Context) -> list[Event] | Refusal:
    terms = current_terms(context.sources)
    return why_no_claim(wallet, terms, context.at) or [
        ledger.DailyClaimed(context.at // DAY_MS),
        *wallet.credit(terms.claim_runes, RUNES, MINT, Purpose.CLAIM, _this_record(context)),
    ]


def loot(wallet: Wallet, command: ledger.CreditLoot, context: Context) -> list[Event]:
    day = context.at // DAY_MS
    room = max(current_terms(context.sources).daily_loot - wallet.loot_on(day), 0)
    amount = min(command.amount, room)
    return [
        ledger.LootCounted(day, amount, command.amount - amount, command.cause),
        *wallet.credit(amount, RUNES, MINT, Purpose.LOOT, command.cause),
    ]


def by_operator(
    wallet: Wallet, command: ledger.GrantRunes | ledger.CorrectRunes, context: Context
) -> list[Event] | Refusal:
    by = acting_operator(command.by, context)
    if isinstance(by, Refusal):
        return by
    purpose, cause, currency = Purpose.GRANT, _this_record(context), command.currency
    if isinstance(command, ledger.CorrectRunes):
        purpose, cause = Purpose.CORRECTION, command.cause or cause
        if command.direction == "debit":
            return _take_back(wallet, command, cause, by)
    elif currency != RUNES and currency not in (content := current_content(context.sources)).currencies:
        return unknown(currency, content)
    if wallet.balance_in(currency) + command.amount > ledger.MAX_BALANCE:
        limit = f"a wallet holds at most {ledger.MAX_BALANCE:,} {currency}"
        return Refusal(LedgerCode.BALANCE_TOO_LARGE, limit)
    return wallet.credit(command.amount, currency, MINT, purpose, cause, by, command.reason)


def _take_back(wallet: Wallet, command: ledger.CorrectRunes, cause: str, by: str) -> list[Event] | Refusal:
    currency = command.currency
    amount = min(command.amount, wallet.available_in(currency))
    missing = command.amount - amount
    if missing and not command.partial:
        return Refusal(
            LedgerCode.INSUFFICIENT_RUNES, f"{amount:,} {currency} are available, not {command.amount:,}"
        )
    events: list[Event] = []
    if amount:
        events += wallet.debit(amount, currency, MINT, Purpose.CORRECTION, cause, by, command.reason)
    if missing:
        events.append(ledger.CorrectionFellShort(missing, cause, by, command.reason, currency))
    return events


def _this_record(context: Context) -> str:
    return f"{context.stream}@{context.version + 1}"
