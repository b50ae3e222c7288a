"""What taking engines' JSON costs: reading a command and making its digest, in one process.

The commands are those of the fuzzers' corpus, from every game and service. The reference is msgspec alone,
which refuses other spellings. Run it with `make bench-parts`.
"""

import hashlib
import time
from collections.abc import Callable
from typing import Any

import msgspec

from runebus_contracts.envelope import read_envelope
from runebus_domain.kernel.decider import read_command
from tests.fuzz.corpus import positions
from tests.fuzz.test_commands import shapes
from tests.input.engines import godot

ROUNDS = 200

_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def strict(raw: bytes, types: Any) -> None:
    envelope: Any = read_envelope(raw)
    _convert(envelope.command, types)
    _digest(envelope)


def _convert(body: Any, types: Any) -> Any:
    name = body.get("type")
    return msgspec.convert(body, types[name]) if isinstance(name, str) and name in types else None


def _digest(envelope: Any) -> str:
    return hashlib.blake2b(_encode_sorted((envelope.command, envelope.expect)), digest_size=8).hexdigest()


def lenient(raw: bytes, types: Any) -> None:
    envelope: Any = read_envelope(raw)
    read_command(envelope.command, types)
    envelope.digest()


def microseconds(read: Callable[[bytes, Any], None], commands: list[tuple[bytes, Any]]) -> float:
    start = time.process_time()
    for raw, types in commands:
        read(raw, types)
    return (time.process_time() - start) / len(commands) * 1e6


def main() -> None:
    sent = []
    for target, by_type in positions().items():
        types = {shape.tag: shape.cls for shape in shapes(target)}
        sent += [(each.envelope, types) for group in by_type.values() for each in group]
    clean = [(msgspec.json.encode(envelope), types) for envelope, types in sent]
    floats = [(msgspec.json.encode(godot(envelope)), types) for envelope, types in sent]
    runs = {"msgspec alone": (strict, clean), "well-formed": (lenient, clean), "Godot's": (lenient, floats)}
    rounds = [[microseconds(*run) for run in runs.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, each in zip(runs, best, strict=True):
        print(f"{name:14} {each:6.2f} µs a command, {each / best[0]:.2f} times the first")


if __name__ == "__main__":
    main()
