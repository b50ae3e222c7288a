import sys
from pathlib import Path

import msgspec

from runebus.extension.cli import FileError, read_json, say, say_json
from runebus_contracts.gateway import Problem
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.gacha import Receipt, check_runs, why_unproven
from runebus_domain.gacha.receipt import drawn_text
from runebus_domain.kernel import Span

GROUP = "Economy"

MAX_RECEIPT_ITEMS = 5_000_000


class _Page(msgspec.Struct, frozen=True):
    """The body of `GET /v1/receipts`."""

    receipts: list[Receipt]
    next: int | None = None


def verify_pull(
    file: Path, /, *, seed: str | None = None, seed_hash: str | None = None, json: bool = False
) -> int:
    """Draw a pull again from its receipt, and compare the cards. Needs no Redis. Exits 1 unless they agree.

    A run of one album's receipts also proves each pull's pity and nonce.

    Parameters
    ----------
    file
        A receipt, an array as `album receipts --json` prints, or the body of `GET /v1/receipts`.
        With -, standard input.
    seed
        The revealed seed, for receipts that were saved before it was revealed.
    seed_hash
        The hash that you were shown before you pulled. A receipt with another one fails.
    json
        Print an array of verdicts.
    """
    receipts = _read_receipts(file)
    if not receipts:
        raise FileError(file, "there is no receipt in it")
    links = check_runs(receipts)
    faults = [
        _fault_in(each, seed, seed_hash) or link.fault for each, link in zip(receipts, links, strict=True)
    ]
    if json:
        say_json(
            [
                {"order": receipt.order, "ok": fault is None, "cause": fault, "on_trust": link.on_trust}
                for receipt, fault, link in zip(receipts, faults, links, strict=True)
            ]
        )
    else:
        for receipt, fault, link in zip(receipts, faults, links, strict=True):
            cards = ", ".join(map(drawn_text, receipt.drawn))
            verdict = Span("not proven", "bold red") if fault else Span("fair", "green")
            trusted = ", ".join(f"{name} {_shown(receipt, name)}" for name in link.on_trust)
            note = f". Taken on trust: {trusted}" if trusted and not fault else ""
            say([f"{receipt.order}: ", verdict, f": {fault or cards}{note}"])
    return 1 if any(faults) else 0


def _shown(receipt: Receipt, field: str) -> str:
    return msgspec.json.encode(getattr(receipt, field)).decode()


def _read_receipts(file: Path) -> list[Receipt]:
    data = read_json(file, MAX_RECEIPT_ITEMS)
    try:
        if not isinstance(data, dict):
            return read_as(data, list[Receipt])
        if "error" in data:
            cause = read_as(data, Problem).error.message
            raise FileError(file, f"this is the gateway's refusal, not a receipt: {cause!r}")
        if "receipts" not in data:
            return [read_as(data, Receipt)]
        page = read_as(data, _Page)
    except Mismatch as error:
        raise FileError(file, f"this is not a receipt: {error}") from None
    if page.next is not None:
        print(f"This is one page of receipts. The next is at ?offset={page.next}.", file=sys.stderr)
    return page.receipts


def _fault_in(receipt: Receipt, seed: str | None, seed_hash: str | None) -> str | None:
    if seed_hash is not None and seed_hash.strip().lower() != receipt.seed_hash:
        return f"it was drawn under the hash {receipt.seed_hash}"
    return why_unproven(msgspec.structs.replace(receipt, seed=receipt.seed or seed))
