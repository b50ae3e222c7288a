"""A game's setup options, as they are typed on a command line."""

from collections.abc import Sequence
from typing import Any

import msgspec

from runebus.errors import RunebusError
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal

_ANY = msgspec.json.Decoder()


def read_setup(options: Sequence[str]) -> dict[str, Any]:
    """Each is a JSON object, or `name=value` where the value is JSON, a list with commas, or a word."""
    setup: dict[str, Any] = {}
    for option in options:
        name, equals, value = option.partition("=")
        if option.lstrip().startswith("{"):
            fields = _json(option)
            if isinstance(fields, Refusal):
                raise RunebusError(f"--setup: {fields.message}")
            setup.update(fields)
        elif equals:
            parsed = _json(value)
            words = [word.strip() for word in value.split(",")] if "," in value else value
            setup[name.strip()] = words if isinstance(parsed, Refusal) else parsed
        else:
            raise RunebusError(f"--setup takes name=value or a JSON object, not {option!r}")
    return setup


def _json(text: str) -> Any:
    return decode_bounded(text.encode(errors="surrogateescape"), _ANY, Code.BAD_SETUP)
