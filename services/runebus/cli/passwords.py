"""Passwords are typed or piped, never given as flags, which other users and the shell's history can see."""

import getpass
import os
import sys

from runebus.errors import RunebusError

MAX_LINE_BYTES = 4_096


def read_password(*, is_new: bool) -> str:
    if not sys.stdin.isatty():
        # Unbuffered, so that the lines after it are left for whoever reads next.
        with os.fdopen(0, "rb", buffering=0, closefd=False) as stdin:
            return stdin.readline(MAX_LINE_BYTES).decode("utf-8-sig", errors="replace").rstrip("\r\n")
    try:
        password = getpass.getpass("New password: " if is_new else "Password: ")
        if is_new and getpass.getpass("Again: ") != password:
            raise RunebusError("the two passwords differ")
    except EOFError:
        raise RunebusError("no password was given") from None
    return password
