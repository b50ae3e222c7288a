"""Passwords are typed or piped, never given as flags, which other users and the shell's history can see."""

import getpass
import sys

from runebus.errors import RunebusError
from runebus.host.content.text import read_line

MAX_LINE_CHARS = 4_096


def read_password(*, is_new: bool) -> str:
    if not sys.stdin.isatty():
        return read_line(MAX_LINE_CHARS) or ""
    try:
        password = getpass.getpass("New password: " if is_new else "Password: ")
        if is_new and getpass.getpass("Again: ") != password:
            raise RunebusError("the two passwords differ")
    except EOFError:
        raise RunebusError("no password was given") from None
    return password
