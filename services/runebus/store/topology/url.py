"""Takes a store's URL apart, whatever its password holds. No error here repeats any of the URL."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

_HOST = r"(?:[\w.-]*|\[[\w:.%]+\])(?::\d{0,5})?"
_SERVERS = re.compile(rf"{_HOST}(?:,{_HOST})*(?:/[\w./:-]*)?")
_OPTIONS = re.compile(r"\?(?=&?\w+=|$)")

UNCLEAR = "write any @ ? or & in a password as %40 %3F or %26"


class Url(NamedTuple):
    """`login` is percent-encoded and ends in @, or is empty. `place` is the hosts and the path."""

    scheme: str
    login: str
    place: str
    query: str

    def __repr__(self) -> str:
        return f"{self.scheme}://{self.place}"


def split_url(url: str) -> Url:
    """The login ends at the last @ before the options, which begin at the first `?name=`."""
    scheme, has_scheme, rest = url.strip().partition("://")
    if not (has_scheme and re.fullmatch("[a-z+]+", scheme := scheme.lower())):
        raise ValueError("it must begin with redis:// or the like")
    query = ""
    for mark in _OPTIONS.finditer(rest):
        if not _is_in_password(before := rest[: mark.start()], after := rest[mark.end() :]):
            rest, query = before, after
            break
    if scheme == "unix" and rest.startswith("/"):
        login, place = "", rest
    else:
        login, _, place = rest.rpartition("@")
    if scheme == "unix":
        if not place.startswith("/") or re.search("[?#]|password=", place):
            raise ValueError(f"it must be as in unix:///path/redis.sock; {UNCLEAR}")
    elif not _SERVERS.fullmatch(place):
        raise ValueError(f"its hosts must be as in a:6379,b:6379, after any :PASSWORD@; {UNCLEAR}")
    user, colon, password = login.partition(":")
    return Url(scheme, f"{_encoded(user)}{colon}{_encoded(password)}@" if login else "", place, query)


def _is_in_password(before: str, after: str) -> bool:
    """As in `:pa?ss=word@host`, where what comes before the ? can be nothing but a login."""
    is_login = ":" in before and "@" not in before and not before.startswith("/")
    return is_login and not _SERVERS.fullmatch(before) and "@" in after and "password=" not in after


def _encoded(text: str) -> str:
    """Escapes that spell no text, as in `100%fast`, were meant as they stand."""
    try:
        return quote(unquote(text, errors="strict"), safe="", errors="surrogateescape")
    except UnicodeDecodeError:
        return quote(text, safe="", errors="surrogateescape")
