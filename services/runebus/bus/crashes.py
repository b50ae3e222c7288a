import traceback

from runebus.errors import RunebusError

MAX_TRACEBACK_CHARS = 8_000


def describe_crash(crash: Exception) -> str:
    """A dead letter's `error`."""
    detail = str(crash) if isinstance(crash, RunebusError) else "".join(traceback.format_exception(crash))
    return detail[-MAX_TRACEBACK_CHARS:].encode(errors="replace").decode()
