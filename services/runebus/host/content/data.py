"""TOML and JSON files as plain data, within limits, with errors that name the line or the key."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from runebus.host.content.text import FileError, read_text
from runebus_contracts.limits import MAX_DEPTH, MAX_INTEGER, MIN_INTEGER
from runebus_contracts.mismatch import Mismatch, key_in, shown

# Keys, values and comments. Parsed, each can take 100 bytes from JSON, and 1,000 from TOML.
MAX_JSON_ITEMS = 1_000_000
MAX_TOML_ITEMS = 200_000
MAX_WORD_CHARS = 256

_TOO_DEEP = f"the data nests too deeply; the limit is {MAX_DEPTH} levels"
# Enough of both languages to tell their structure from their text. No part of it backtracks.
_TOKEN = re.compile(
    r"""
      (?P<text> \"{3} (?: [^"\\]++ | \\. | "(?!"") )*+ "{0,5} | '{3} .*? (?: '{3,5} | \Z )
              | " (?: [^"\\\n]++ | \\. )*+ "? | ' [^'\n]*+ '? | \# [^\n]*+ )
    | (?P<word> [^\s"'\#\[\]{}.,=:]++ )
    | (?P<open> [\[{] ) | (?P<close> [\]}] ) | (?P<dot> \. ) | (?P<gap> [,=\n] [\s,=]*+ )
    """,
    re.VERBOSE | re.DOTALL,
)
# By how the parser's message starts.
_CAUSES = {
    "Invalid value": "expected a value: text in straight quotes, a number, true, false, a date or a list",
    "Invalid statement": "expected `key = value`, a `[table]` or a # comment",
    "Invalid initial character": "expected a key: letters, digits, _ and -, or text in straight quotes",
    "Invalid date": "there is no such date",
    "Expected '=' after": "expected = after the key; a key with a space in it needs quotes",
    "Expected newline": "expected the line to end after the value; text needs quotes, and a number no comma",
    "Cannot overwrite": "this key has a value already",
    "Cannot ": "this table stands twice",
    "Duplicate inline": "this key has a value already",
    "Illegal character '\\n'": "expected a closing quote before the end of the line",
    "Unescaped '\\'": "a backslash in text must be doubled",
    "Unclosed array": "expected a comma or ]",
    "Unclosed inline": "expected a comma or }",
    "Expecting value": "expected a value: text in double quotes, a number, true, false, a list or an object",
    "Expecting property": "expected a key in double quotes; JSON has no comments, and no comma before }",
    "Illegal trailing comma": "JSON has no comma before a closing bracket",
    "Expecting ','": "expected a comma or a closing bracket",
    "Expecting ':'": "expected a colon after the key",
    "Extra data": "expected nothing more after the JSON value",
    "Invalid control": "expected a closing quote; write a line break in text as \\n, and a tab as \\t",
    "Invalid \\": "a backslash in text must be doubled",
    "Unterminated string": "expected a closing quote",
}


def read_data(path: Path) -> Any:
    """A JSON file if it is named so, and otherwise a TOML file."""
    return parse_data(read_text(path), path)[0]


def parse_data(text: str, path: Path) -> tuple[Any, int]:
    """The data, and how many keys, values and comments the text has."""
    if path.suffix.lower() == ".json":
        items = _measure(text, path, MAX_JSON_ITEMS)
        return _checked(_from_json(text, path), path), items
    items = _measure(text, path, MAX_TOML_ITEMS)
    return _checked(_from_toml(text, path), path), items


def read_json(path: Path, max_items: int) -> Any:
    """Whatever the file is called."""
    _measure(text := read_text(path), path, max_items)
    return _checked(_from_json(text, path), path)


def _measure(text: str, path: Path, max_items: int) -> int:
    """Comes before the parsers, which bound nothing: a dotted key costs `tomllib` its length squared."""
    items = depth = dots = 0
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "dot":
            dots += 1
        elif kind == "gap":
            dots = 0
        elif kind == "close":
            depth = max(depth - 1, 0)
        else:
            items += 1
            depth += kind == "open"
        if dots >= MAX_DEPTH:
            cause = f"a dotted key has at most {MAX_DEPTH} parts"
        elif depth > MAX_DEPTH:
            cause = _TOO_DEEP
        elif items > max_items:
            cause = f"the file may hold at most {max_items:,} keys, values and comments"
        elif kind == "word" and token.end() - token.start() > MAX_WORD_CHARS:
            cause = f"a number, or a key without quotes, has at most {MAX_WORD_CHARS} characters"
        else:
            continue
        raise FileError(path, cause, text.count("\n", 0, token.start()) + 1)
    return items


def _from_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_Pairs)
    except json.JSONDecodeError as error:
        raise _bad_syntax(text, path, error.msg, error.lineno, error.colno) from None


def _from_toml(text: str, path: Path) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).rpartition(" (at ")
        # There is a line and a column for every fault but one at the very end.
        numbers = re.findall(r"\d+", place) or (text.rstrip().count("\n") + 1, 0)
        raise _bad_syntax(text, path, message, *map(int, numbers)) from None


def json_fault(line: str) -> str | None:
    """What is wrong with the syntax of one short line of JSON, in the words that a file would get."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        return _in_words(error.msg, line, error.colno)
    except (ValueError, RecursionError):
        pass
    return None


def _bad_syntax(text: str, path: Path, message: str, line: int, column: int) -> FileError:
    if not text.strip():
        return FileError(path, "the file is empty; expected JSON")
    return FileError(path, _in_words(message, text.split("\n", line)[line - 1], column), line)


def _in_words(message: str, line: str, column: int) -> str:
    cause = next((plain for start, plain in _CAUSES.items() if message.startswith(start)), message)
    rest = line[column - 1 : column + 23] if column else ""
    if rest and not rest[0].isprintable() and not rest[0].isascii():
        cause = f"U+{ord(rest[0]):04X} is an invisible character; delete it, or type a plain space"
    return f"{cause} (column {column}, at {shown(rest)})" if rest else cause


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any key that it repeats."""

    __slots__ = ()


def _checked(data: Any, path: Path) -> Any:
    try:
        return _plain(data, [])
    except Mismatch as error:
        raise FileError(path, str(error)) from None


def _plain(value: Any, steps: list[str | int]) -> Any:
    if isinstance(value, int) and not MIN_INTEGER <= value <= MAX_INTEGER:
        raise _fault_at(steps, "the number does not fit in 64 bits")
    if isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise _fault_at(steps, f"{shown(value)} has half of a character")
    if not isinstance(value, dict | list):
        return value
    if len(steps) == MAX_DEPTH:
        raise _fault_at(steps[:3], _TOO_DEEP)
    if type(value) is list:
        for place, item in enumerate(value):
            value[place] = _plain(item, [*steps, place])
        return value
    fields: dict[str, Any] = {}
    for key, item in value.items() if isinstance(value, dict) else value:
        if _plain(key, steps) in fields:
            raise _fault_at(steps, f"the key {key[:64]!r} stands twice in one object")
        fields[key] = _plain(item, [*steps, key])
    return fields


def _fault_at(steps: list[str | int], cause: str) -> Mismatch:
    key = ""
    for step in steps:
        key = f"{key}[{step}]" if isinstance(step, int) else key_in(key, step)
    return Mismatch(key, cause)
