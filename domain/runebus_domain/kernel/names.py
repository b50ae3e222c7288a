"""Names that people type: an account's, a deck's, a card's. All the Unicode data is ICU's.

A name is a nickname of RFC 8266, which may also hold emoji. Lookalikes are those of UTS 39.
"""

import unicodedata
from functools import cache
from typing import Any

import icu

_IGNORABLE = r"\p{Default_Ignorable_Code_Point}"
# Letters, marks, numbers, punctuation, symbols and spaces. An empty Braille cell is a symbol, and blank.
_REFUSED = rf"[\p{{C}}\p{{Zl}}\p{{Zp}}{_IGNORABLE}\u2800]"
_SPACE = r"[\p{White_Space}\u2800]"
# What a paste brings along at either end: a byte order mark, a zero-width space, marks of direction.
_PASTED = rf"[{_SPACE}\ufeff\u200b\u200e\u200f\u061c\u202a-\u202c\u2060\u2066-\u2069]"
_PICTURE = r"\p{Extended_Pictographic}"
_JOINING = r"[\p{Joining_Type=D}\p{Joining_Type=L}\p{Joining_Type=R}]"
# The invisible characters that spelling needs, where it needs them.
_NEEDED = "|".join(
    (
        rf"(?<={_JOINING}\p{{M}}{{0,4}}|\p{{ccc=Virama}})[\u200c\u200d]",
        r"[\u200c\u200d](?=\p{ccc=Virama})",
        rf"(?<={_PICTURE}[\ufe0f\p{{Emoji_Modifier}}]?)\u200d(?={_PICTURE})",
        r"(?<=\x{1f3f4})[\x{e0030}-\x{e007a}]{3,7}\x{e007f}",
        r"(?<=\p{Script=Mongolian})\u180e",
        r"\p{Variation_Selector}",
    )
)
_IDLE_SELECTOR = r"(?<![\p{Emoji}\p{Ideographic}\p{Script=Mongolian}])\p{Variation_Selector}"


def tidy(name: str) -> str:
    """As it is kept and shown: composed, with single spaces, and nothing at its ends that can't be seen."""
    if name.isascii():
        return " ".join(name.split())
    name = _replace(rf"{_SPACE}+", " ", _replace(_IDLE_SELECTOR, "", name))
    return _replace(
        rf"^{_PASTED}+|(?<!{_PASTED}){_PASTED}+\z", "", icu.Normalizer2.getNFCInstance().normalize(name)
    )


def fault(name: str) -> str | None:
    """Why no name may be written so, in words that follow "a name". Its length is the caller's to check."""
    if name.isascii() and name.isprintable():
        return None
    refused = _pattern(_REFUSED).matcher(icu.UnicodeString(_replace(_NEEDED, "", name)))
    if refused.find():
        character = str(refused.group())
        called = f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()
        return f"can't hold {called}, which can't be printed"
    return None


def folded(name: str) -> str:
    """The same for names that differ only in case, spacing, Unicode form or invisible characters."""
    return folded_with_invisibles(_replace(_IGNORABLE, "", name))


def folded_with_invisibles(name: str) -> str:
    """Tells apart the accounts that 0.1.0 let differ only in an invisible character."""
    name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(name.split()).encode(errors="replace").decode()


def plain(name: str) -> str:
    """As it is typed in a search: folded, and with no accents. "Søren Müller" is "soren muller"."""
    name = (
        folded(name.encode(errors="replace").decode())
        if not name.isascii()
        else " ".join(name.lower().split())
    )
    return name if name.isascii() else folded(str(_plain_letters().transliterate(name)))


def skeletons(name: str) -> set[str]:
    """Two names look alike if they share one. "Ian" has one as "ian", and another as "lan"."""
    as_written = unicodedata.normalize("NFKC", tidy(name))
    return {_skeleton(folded(name)), _skeleton(folded(_skeleton(as_written)))}


def unicode_version() -> str:
    """A later one may give other skeletons."""
    return str(icu.UNICODE_VERSION)


def _skeleton(name: str) -> str:
    return " ".join(_replace(_SPACE, " ", _spoof_checker().getSkeleton(0, name)).split())


def _replace(pattern: str, replacement: str, text: str) -> str:
    return str(_pattern(pattern).matcher(icu.UnicodeString(text)).replaceAll(replacement))


@cache
def _pattern(pattern: str) -> Any:
    return icu.RegexPattern.compile(pattern)


@cache
def _plain_letters() -> Any:
    return icu.Transliterator.createInstance("NFD; [:Mn:] Remove; NFC; Latin-ASCII; Katakana-Hiragana")


@cache
def _spoof_checker() -> Any:
    return icu.SpoofChecker()
