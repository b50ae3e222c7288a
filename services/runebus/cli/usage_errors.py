"""cyclopts repeats the words that it can't place, and a Redis URL's hold a password."""

import re

from cyclopts import CycloptsError, CycloptsPanel
from rich.panel import Panel

_STORE_URL = re.compile(r"(redis[a-z+]*|unix)://", re.IGNORECASE)


def usage_panel(error: CycloptsError) -> Panel:
    words = list(error.root_input_tokens or ())
    if not (urls := [place for place, word in enumerate(words) if _STORE_URL.search(word)]):
        return CycloptsPanel(error)
    # The shell splits an unquoted password at its spaces.
    last = max(place for place, word in enumerate(words) if place in urls or "@" in word)
    message = str(error)
    for word in sorted(words[urls[0] : last + 1], key=len, reverse=True):
        secret = word[found.start() :] if (found := _STORE_URL.search(word)) else word
        for form in (secret, repr(secret)[1:-1]):
            message = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "(a URL)", message)
    return CycloptsPanel(message)
