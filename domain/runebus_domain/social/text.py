"""A chat message as it is kept and shown."""

import re

from runebus_contracts.errors import Refusal
from runebus_contracts.social import SocialCode
from runebus_contracts.social_chat import MAX_MESSAGE_CHARS
from runebus_domain.kernel import names

# Controls, and the marks that would turn the text around them backwards. Tabs and line ends become spaces.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")


def tidy_message(typed: str) -> str | Refusal:
    """No refusal quotes the text."""
    text = names.tidy(_UNSAFE.sub("", typed))
    if not names.folded(text):
        return Refusal(SocialCode.BAD_MESSAGE, "a message can't be empty")
    if len(text) > MAX_MESSAGE_CHARS:
        cause = f"a message has at most {MAX_MESSAGE_CHARS} characters, and this has {len(text):,}"
        return Refusal(SocialCode.BAD_MESSAGE, cause)
    return text
