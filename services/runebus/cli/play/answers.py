"""What the prompts share: how a typed line splits into words, and how a value is shown."""

import re
from collections import deque
from typing import Any

import msgspec


class Cancelled(Exception):
    """The player gave an empty or unusable answer. The message, if any, says what was wrong."""


def words_of(line: str) -> deque[str]:
    return deque(re.findall(r"[^\s,;()\[\]]+", line))


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(shown, value))
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
