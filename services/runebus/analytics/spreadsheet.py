"""CSV that a spreadsheet opens with text as text and numbers as numbers.

The console makes its files in the browser, by the same rule, in web/console/csv.js.
"""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import IO, Any

from runebus.analytics.tables.query import as_text

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = re.compile(r"""[\s'"=+\-@#\uff1d\uff0b\uff0d\uff20]""")
_VALUE = re.compile(rf"true|false|(?=.*\d)(?:[\d\s.,:/%$€£¥()+\-etz]|{_MONTH}+|[ap]m?)++", re.I | re.S)


def keep_as_text(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula, a number, a date or a truth."""
    return f"'{text}" if _FORMULA.match(text) or _VALUE.fullmatch(text) else text


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]], file: IO[bytes]) -> int:
    """Returns how many rows there were."""
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    file.write(codecs.BOM_UTF8)
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    # Quoted, text can't be split at a semicolon or a tab into a cell that starts a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    count = 0
    try:
        writer.writerow(map(keep_as_text, columns))
        for row in rows:
            writer.writerow(map(_cell, row))
            count += 1
    finally:
        text.detach()
    return count


def _cell(value: Any) -> Any:
    if type(value) is int:
        return value
    if type(value) is float:
        return value if math.isfinite(value) else keep_as_text(str(value))
    return as_text(value) if isinstance(value, bool | date | time) else keep_as_text(as_text(value))
