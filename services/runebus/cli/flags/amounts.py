"""Things and their counts, as they are typed: `runes=5,000`."""

import re
from collections.abc import Iterable

from runebus.errors import RunebusError

_ENTRY = re.compile(r"\s*([\w-]+)\s*(?:[=:]\s*(\d{1,15}|\d{1,3}(?:[,_]\d{3}){1,4})\s*)?", re.ASCII)


def read_amounts(entries: Iterable[str], known: dict[str, str], word: str) -> dict[str, int]:
    """From `ID` or `ID=COUNT`. `word` says what the `known` ids are of."""
    amounts: dict[str, int] = {}
    for entry in entries:
        if (found := _ENTRY.fullmatch(entry)) is None:
            raise RunebusError(
                f"expected the {word}'s id, or ID=COUNT with a whole number, not {entry[:80]!r}"
            )
        if (id := found[1].lower()) not in known:
            raise RunebusError(f"no {word} is called {id[:64]!r}; there are: {', '.join(known) or 'none'}")
        amounts[id] = amounts.get(id, 0) + int(re.sub("[,_]", "", found[2] or "1"))
    return amounts
