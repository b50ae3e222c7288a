"""The arguments and flags that mean the same in many commands."""

import getpass
import re
from typing import Annotated

from cyclopts import Parameter

from runebus.errors import RunebusError

Player = Annotated[str, Parameter(help="An account's name, or an actor such as player.0.x7.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]
Why = Annotated[str, Parameter(help="The reason, for the record. A player whom it concerns can read it.")]
By = Annotated[
    str | None, Parameter(env_var="RUNEBUS_BY", help="Who, for the record. By default, your login.")
]
Once = Annotated[
    str | None, Parameter(help="An id of your own. Running it again with that id changes nothing.")
]


def who(by: str | None) -> str:
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):
        raise RunebusError("this user has no login name; say who you are with --by") from None


def operator(by: str | None) -> str:
    name = who(by).removeprefix("operator.")
    if not re.fullmatch(r"[A-Za-z0-9_.:@-]{1,119}", name):
        raise RunebusError(f"--by takes up to 119 letters, digits and _ . : @ -, not {name!r}")
    return f"operator.{name}"


def on_record(by: str | None) -> str:
    """The operator in the log of actions, where any printable name will do, and so will having no login."""
    try:
        name = who(by).removeprefix("operator.")
    except RunebusError:
        name = "unknown"
    if not name.isprintable() or len(name) > 400:
        raise RunebusError("`by` must be one line of at most 400 printable characters")
    return f"operator.{name}"
