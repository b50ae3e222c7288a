"""Starts the data directory's server, or joins the one that is running."""

import fcntl
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from runebus.embedded import keeper
from runebus.embedded.binary import server_binary
from runebus.embedded.folder import DataFolder, could_lock
from runebus.errors import RunebusError

START_SECONDS = 300
STOP_SECONDS = 30
POLL_SECONDS = 0.01


@contextmanager
def embedded_server(data: Path) -> Iterator[str]:
    """Gives the server's URL. The server stops when the last process that uses `data` has ended."""
    folder = DataFolder(data.expanduser().resolve())
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.store.mkdir(mode=0o700, exist_ok=True)
        users = folder.users_lock.open("a")
    except OSError as error:
        raise RunebusError(f"can't use {data} as the data directory: {error.strerror}") from None
    started: list[subprocess.Popen[bytes]] = []
    try:
        with users:
            fcntl.flock(users, fcntl.LOCK_SH)
            yield f"unix://{quote(_wait_for_server(folder, started))}"
    finally:
        _wait_for_stop(folder)
        for process in started:
            process.poll()


def _wait_for_server(folder: DataFolder, started: list[subprocess.Popen[bytes]]) -> str:
    began, has_said = time.monotonic(), False
    while (path := _answering_socket(folder)) is None:
        status = started[-1].poll() if started else keeper.ANOTHER_KEEPER
        waited = time.monotonic() - began
        if status == keeper.ANOTHER_KEEPER and could_lock(folder.keeper_lock, fcntl.LOCK_EX):
            started.append(_start_keeper(folder))
            began = time.monotonic()  # Installing the server is no part of loading it.
        elif status not in (None, keeper.ANOTHER_KEEPER) or waited > START_SECONDS:
            last_words = "\n".join(folder.log.read_text(errors="replace").splitlines()[-3:])
            raise RunebusError(f"the embedded server didn't start. {folder.log} ends:\n{last_words}")
        if waited > 2 and not has_said:
            has_said = True
            print(f"Waiting for the server to load {folder.store}", file=sys.stderr)
        time.sleep(POLL_SECONDS)
    return path


def _start_keeper(folder: DataFolder) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", keeper.__name__, str(folder.path), str(server_binary())]
    with folder.log.open("wb") as log:
        # In a session of its own, so that Ctrl-C lets the workers finish before the server goes.
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )


def _answering_socket(folder: DataFolder) -> str | None:
    try:
        owner, _, path = folder.socket_note.read_text().partition("\n")
        # A copy of a running directory has a note that names the original's socket.
        if owner != str(folder.path):
            return None
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(path)
            connection.sendall(b"PING\r\n")
            return path if connection.recv(64).startswith(b"+PONG") else None
    except OSError:
        return None


def _wait_for_stop(folder: DataFolder) -> None:
    """If we were the last user, return only once the directory is at rest and can be copied."""
    deadline = time.monotonic() + STOP_SECONDS
    try:
        while not could_lock(folder.keeper_lock, fcntl.LOCK_SH) and time.monotonic() < deadline:
            if not could_lock(folder.users_lock, fcntl.LOCK_EX) and could_lock(
                folder.users_lock, fcntl.LOCK_SH
            ):
                return
            time.sleep(POLL_SECONDS)
    except FileNotFoundError:
        pass  # The directory was deleted under us.
