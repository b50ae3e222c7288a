"""The codes of invitations and parties, which people read out and type."""

import re

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking import CODE_LENGTH
from runebus_domain.kernel import Context, Dice, names

# No two of these look alike.
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_code(context: Context) -> str:
    dice = Dice(context.sources.entropy())
    return "".join(dice.pick(CODE_LETTERS, "code", place) for place in range(CODE_LENGTH))


def read_code(typed: str, whose: str) -> str | Refusal:
    code = re.sub("[ -]", "", names.folded(typed))
    if len(code) == CODE_LENGTH and code.isascii() and code.isalnum():
        return code
    return Refusal(Code.BAD_COMMAND, f"{whose}'s code has {CODE_LENGTH} letters and digits")
