"""Runs the `runebus` command, by the entry point that pip makes a script of."""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import entry_points
from io import BytesIO, TextIOWrapper
from multiprocessing import get_context

# So wide that few lines of help are wrapped.
COLUMNS = "400"


def cli(*arguments):
    """A command's output."""
    words = [*map(str, arguments)]
    status, printed = _process().submit(_run, words, {**os.environ, "COLUMNS": COLUMNS}).result()
    assert not status, f"runebus {' '.join(words)} failed: {printed}"
    return printed


def ask(*arguments):
    return [json.loads(line) for line in cli(*arguments, "--json").splitlines()]


@cache
def _process():
    """One for all commands, since starting one for each would take a minute."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def _run(words, environment):
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["runebus", *words]
    output, status = TextIOWrapper(BytesIO(), "utf-8", write_through=True), None
    try:
        with redirect_stdout(output):
            _main()()
    except SystemExit as ending:
        status = ending.code
    return status, output.buffer.getvalue().decode()


@cache
def _main():
    return entry_points(group="console_scripts")["runebus"].load()
