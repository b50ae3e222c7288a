"""The environment for a Runebus process that another starts."""

import os
from collections.abc import Mapping

PREFIX = "RUNEBUS_"
PROJECT = "RUNEBUS_PROJECT"


def environment_with(settings: Mapping[str, object]) -> dict[str, str]:
    """This process's variables, with `settings` in place of all its `RUNEBUS_*` ones. None means unset."""
    others = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    # Nor may it take settings from a runebus.toml.
    others[PROJECT] = ""
    return others | {name: str(value) for name, value in settings.items() if value is not None}
