"""Lines of spans, measured as a terminal measures them."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from runebus_domain.kernel import Span

WIDTH = 100
_INDENT = Span("    ")

Line: TypeAlias = list[Span]


def columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in text)


def wrapped(parts: Iterable[Span]) -> Iterator[Line]:
    """The parts with a space between them, on as many lines as they need."""
    line: Line = []
    for part in parts:
        if line and sum(columns(span.text) for span in line) + 1 + columns(part.text) > WIDTH:
            yield line
            line = [_INDENT]
        elif line:
            line.append(Span(" "))
        line.append(part)
    yield line


def joined(lines: Iterable[Line]) -> list[Span]:
    return [span for line in lines for span in (Span("\n"), *line)][1:]
