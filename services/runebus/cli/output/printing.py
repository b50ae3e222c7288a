"""Printing. Stored text is never read as markup, and can't carry terminal escapes."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import msgspec
import rich.text
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from runebus_domain.kernel.text import Span, Text, spans

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit at once. Raising lets a command stop its workers and its server first."""
        raise BrokenPipeError


console = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def styled(text: Text) -> rich.text.Text:
    return rich.text.Text.assemble(*((_CONTROL.sub("\ufffd", span.text), span.style) for span in spans(text)))


def say(text: Text = "", end: str = "\n") -> None:
    console.print(styled(text), end=end)


def say_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Plain columns that never wrap, so that an id can be copied and a line can be grepped."""
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "  ".join(
            set_cell_size(cell, width) for cell, width in zip(cells, widths, strict=True)
        ).rstrip()

    say([Span(line(headings), "bold")])
    for row in rows:
        say(line(row))


def say_json(value: Any) -> None:
    """One line, flushed, so that a script can act on it at once."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def progress_bar() -> Progress:
    """On standard error, and only at a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
