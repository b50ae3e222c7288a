"""Printing. Stored text is never read as markup, and can't carry terminal escapes."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import msgspec
import rich.text
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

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
    columns = [
        styled("\n".join(cell.replace("\n", "\ufffd") for cell in column))
        for column in zip(headings, *rows, strict=True)
    ]
    # Each column is one tall cell. With a cell for each value, rich takes several times as long.
    table = Table.grid(padding=(0, 2))
    table.add_row(*columns)
    unbounded = console.options.update(width=sys.maxsize, no_wrap=True)
    heading, *lines = (
        "".join(segment.text for segment in line).rstrip()
        for line in console.render_lines(table, unbounded, pad=False)
    )
    say([Span(heading, "bold"), *(f"\n{line}" for line in lines)])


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
