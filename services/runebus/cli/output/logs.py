import os
import sys
import threading
from contextlib import suppress
from typing import Literal, TypeAlias

import structlog

Level: TypeAlias = Literal["debug", "info", "warning", "error"]


class StandardError:
    """A logger that never raises: a full disk costs lines of the log, and doesn't stop the task that logs."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def msg(self, message: str) -> None:
        line, written = f"{message}\n".encode(errors="backslashreplace"), 0
        with self._lock, suppress(OSError):
            try:
                while written < len(line):
                    written += os.write(2, line[written:])
            except OSError:
                # Half a line would spoil the next one too.
                if written and os.lseek(2, 0, os.SEEK_CUR) == os.fstat(2).st_size:
                    os.ftruncate(2, os.lseek(2, -written, os.SEEK_CUR))

    debug = info = warning = error = critical = exception = msg


_LOGGER = StandardError()


def configure_logs(level: Level) -> None:
    """Logs go to standard error: for a person at a terminal, and as JSON lines anywhere else."""
    for_people = sys.stderr.isatty()
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%H:%M:%S" if for_people else "iso", utc=not for_people),
            structlog.processors.format_exc_info,
            structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
            if for_people
            else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _LOGGER,
    )
