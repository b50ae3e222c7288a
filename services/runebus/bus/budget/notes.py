"""A file in which a server notes the call that it is making, for whoever comes after it if it dies.

The file is mapped into memory, so a note costs no system call. Its owner holds a lock on it while it lives.
"""

import atexit
import fcntl
import mmap
import os
import secrets
import struct
import tempfile
import time
from contextlib import suppress
from pathlib import Path

# Whether a call is under way, its version and its stream.
NOTE = struct.Struct("<?q119p")
KEPT_SECONDS = 24 * 60 * 60


def notes_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"runebus-calls-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    return folder


def open_note(folder: Path) -> mmap.mmap:
    path = folder / f"{os.getpid()}-{secrets.token_hex(4)}.new"
    file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    fcntl.flock(file, fcntl.LOCK_EX)
    os.write(file, bytes(NOTE.size))
    # Only now can others see it, or they would take it for a dead process's.
    path = path.rename(path.with_suffix(".note"))
    atexit.register(path.unlink, missing_ok=True)
    return mmap.mmap(file, NOTE.size)


def interrupted_calls(folder: Path) -> list[tuple[str, int]]:
    """The stream and the version of each call during which a process has ended lately."""
    calls = []
    for path in folder.glob("*.note"):
        with suppress(OSError, struct.error), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            was_calling, version, stream = NOTE.unpack(file.read(NOTE.size))
            if was_calling:
                calls.append((stream.decode(errors="replace"), version))
            if not was_calling or time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()
    return calls
