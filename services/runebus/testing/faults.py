"""The laws that a game must keep, and how a breach is put into words."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import msgspec

from runebus.matches.scenario import Step

MAX_SHOWN_CHARS = 200


class Law(StrEnum):
    UNDO = "undo"
    REPLAY = "replay"
    DETERMINISM = "determinism"
    WIRE = "wire"
    LEGAL_MOVES = "legal moves"
    TERMINATION = "termination"
    IMMUTABILITY = "immutability"
    SECRECY = "secrecy"
    TEAMS = "teams"
    PAYOUTS = "payouts"
    ASIDES = "asides"
    DRAWS = "draws"
    GUESS = "guess"
    NO_CRASH = "no crash"


class Fault(Exception):
    """`then` has further steps that bring the fault out in `runebus sim`."""

    def __init__(self, law: Law, cause: str, then: Sequence[Step] = ()) -> None:
        super().__init__(cause)
        self.law = law
        self.cause = cause
        self.then = then


def shown(value: Any) -> str:
    text = msgspec.json.encode(value, enc_hook=repr).decode()
    return text if len(text) <= MAX_SHOWN_CHARS else text[: MAX_SHOWN_CHARS - 3] + "..."


def difference(one: Any, other: Any, path: str) -> str:
    """The first place where two unequal values differ: `state.scores[1] is 3, not 0`."""
    ours, theirs = _parts(one), _parts(other)
    if type(one) is not type(other) and shown(one) == shown(other):
        return f"{path} is of type {type(one).__name__}, not {type(other).__name__}"
    if type(one) is type(other) and ours.keys() == theirs.keys():
        for key, part in ours.items():
            if part != theirs[key]:
                return difference(part, theirs[key], path + key)
    return f"{path} is {shown(one)}, not {shown(other)}"


def expect_equal(actual: Any, expected: Any, name: str) -> None:
    __tracebackhide__ = True
    if actual != expected:
        raise AssertionError(difference(actual, expected, name))


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {f".{key}": part for key, part in value.items()}
    if isinstance(value, tuple | list):
        return {f"[{index}]": part for index, part in enumerate(value)}
    return {}
