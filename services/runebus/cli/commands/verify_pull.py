from pathlib import Path

import msgspec

from runebus.cli.output import say, say_json
from runebus.loading.text import FileError, read_text
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_domain.gacha import Receipt, check_runs, why_unproven
from runebus_domain.kernel.text import Span

GROUP = "Economy"

MAX_RECEIPT_BYTES = 64 * 1024 * 1024

_RECEIPTS = msgspec.json.Decoder(Receipt | list[Receipt])


def verify_pull(
    file: Path, /, *, seed: str | None = None, seed_hash: str | None = None, json: bool = False
) -> int:
    """Draw a pull again from its receipt, and compare the cards. Needs no Redis. Exits 1 unless they agree.

    A run of one album's receipts also proves each pull's pity and nonce.

    Parameters
    ----------
    file
        A receipt or an array of them, as `album receipts --json` prints. - is standard input.
    seed
        The revealed seed, for receipts that were saved before it was revealed.
    seed_hash
        The hash that you were shown before you pulled. A receipt with another one fails.
    json
        Print an array of verdicts.
    """
    read = decode_bounded(read_text(file).encode(), _RECEIPTS, Code.BAD_JSON, MAX_RECEIPT_BYTES)
    if isinstance(read, Refusal):
        raise FileError(file, f"this is not a receipt: {read.message}")
    receipts = read if isinstance(read, list) else [read]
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
            cards = ", ".join(f"{drawn.card} ({drawn.rarity})" for drawn in receipt.cards)
            verdict = Span("not proven", "bold red") if fault else Span("fair", "green")
            trusted = ", ".join(f"{name} {_shown(receipt, name)}" for name in link.on_trust)
            note = f". Taken on trust: {trusted}" if trusted and not fault else ""
            say([f"{receipt.order}: ", verdict, f": {fault or cards}{note}"])
    return 1 if any(faults) else 0


def _shown(receipt: Receipt, field: str) -> str:
    return msgspec.json.encode(getattr(receipt, field)).decode()


def _fault_in(receipt: Receipt, seed: str | None, seed_hash: str | None) -> str | None:
    if seed_hash is not None and seed_hash.strip().lower() != receipt.seed_hash:
        return f"it was drawn under the hash {receipt.seed_hash}"
    return why_unproven(msgspec.structs.replace(receipt, seed=receipt.seed or seed))
