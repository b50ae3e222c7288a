"""Text with colours, without a terminal library or markup: what a user wrote can never become a style."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import msgspec

from runebus_contracts.messages import Message


class Span(NamedTuple):
    """`style` is in Rich's words, such as `bold red` or `black on cyan`."""

    text: str
    style: str = ""


Text: TypeAlias = str | Sequence[str | Span]


def spans(text: Text) -> list[Span]:
    if isinstance(text, str):
        return [Span(text)]
    return [part if isinstance(part, Span) else Span(part) for part in text]


def plain(text: Text) -> str:
    return text if isinstance(text, str) else "".join(span.text for span in spans(text))


def spell_out(message: Message | dict[str, Any]) -> str:
    """Any command or event on one line: `move unit=F1 to=[2,0]`."""
    fields: dict[str, Any] = dict(msgspec.to_builtins(message))
    words = [str(fields.pop("type", "?"))]
    for name, value in fields.items():
        is_word = isinstance(value, str) and value.isidentifier()
        words.append(f"{name}={value if is_word else msgspec.json.encode(value).decode()}")
    return " ".join(words)
