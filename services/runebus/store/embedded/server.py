"""Starts the data directory's server or joins the one that is running, and starts it again when it ends."""

import fcntl
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar
from urllib.parse import quote

import structlog

from runebus.errors import RunebusError
from runebus.store.embedded import keeper
from runebus.store.embedded.binary import server_binary
from runebus.store.embedded.folder import NO_ROOM, DataFolder, could_lock, try_lock

T = TypeVar("T")

START_SECONDS = 300
STOP_SECONDS = 30
POLL_SECONDS = 0.01
WATCH_SECONDS = 0.2
# The longest pause before another try at a server that refuses to start.
RETRY_SECONDS = 5
# One failure may come from a disk that was full for a moment.
START_ATTEMPTS = 2
MAX_LOG_BYTES = 2**20

log = structlog.get_logger()


@contextmanager
def embedded_server(data: Path) -> Iterator[str]:
    """Gives the server's URL. The server stops when the last process that uses `data` has ended."""
    folder = DataFolder(data.expanduser().resolve())
    supervisor = Supervisor(folder)
    with ExitStack() as stack:
        try:
            users = supervisor.with_room(lambda: _open_users_lock(folder))
            stack.callback(supervisor.wait_for_stop)
            fcntl.flock(stack.enter_context(users), fcntl.LOCK_SH)
            supervisor.start()
            stack.enter_context(supervisor.watching())
        except OSError as error:
            raise RunebusError(
                f"can't use {data} as the data directory: {error.strerror}. "
                "Name another with --data DIR or RUNEBUS_DATA"
            ) from None
        yield f"unix://{quote(str(folder.socket))}"


class Supervisor:
    """Each user of a directory has one, so the server comes back for as long as any of them is left."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._keepers: list[subprocess.Popen[bytes]] = []
        self._leaving = threading.Event()
        self._say: Callable[[str], object] = _print

    def start(self) -> None:
        """Returns once a server answers, whoever has started it."""
        began, has_said, failures = time.monotonic(), False, 0
        ours: subprocess.Popen[bytes] | None = None
        while not _answers(self._folder.socket) and not self._leaving.wait(POLL_SECONDS):
            if ours is not None and ours.poll() is not None:
                failures += ours.returncode != keeper.ANOTHER_KEEPER
                ours = None
            if failures == START_ATTEMPTS or time.monotonic() - began > START_SECONDS:
                last_words = "\n".join(self._folder.log.read_text(errors="replace").splitlines()[-3:])
                raise RunebusError(
                    f"the embedded server didn't start. {self._folder.log} ends:\n{last_words}"
                )
            if ours is None and could_lock(self._folder.keeper_lock, fcntl.LOCK_EX):
                ours = self.with_room(self._start_keeper)
                began = time.monotonic()  # Installing the server is no part of loading it.
            if time.monotonic() - began > 2 and not has_said:
                has_said = True
                self._say(f"Waiting for the server to load {self._folder.store}")

    def with_room(self, write: Callable[[], T]) -> T:
        """Tries again for as long as the disk is full, up to `START_SECONDS`."""
        deadline, has_said = time.monotonic() + START_SECONDS, False
        while True:
            try:
                return write()
            except OSError as error:
                if error.errno not in NO_ROOM or time.monotonic() > deadline:
                    raise
                if not has_said:
                    has_said = True
                    self._say(f"Waiting for room on the disk of {self._folder.path}: {error.strerror}")
                if self._leaving.wait(WATCH_SECONDS):
                    raise

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._folder.keeper_lock.open("a") as lock:
            thread = threading.Thread(target=self._watch, args=[lock], name="embedded server", daemon=True)
            thread.start()
            try:
                yield
            finally:
                self._leaving.set()
                thread.join()

    def wait_for_stop(self) -> None:
        """If we were the last user, return only once the directory is at rest and can be copied."""
        folder, deadline = self._folder, time.monotonic() + STOP_SECONDS
        # The directory may have been deleted under us, or have had no room for the lock.
        with suppress(OSError):
            while not could_lock(folder.keeper_lock, fcntl.LOCK_SH) and time.monotonic() < deadline:
                users = folder.users_lock
                if not could_lock(users, fcntl.LOCK_EX) and could_lock(users, fcntl.LOCK_SH):
                    break
                time.sleep(POLL_SECONDS)
        self._reap()

    def _watch(self, keeper_lock: IO[str]) -> None:
        pause, self._say = WATCH_SECONDS, log.warning
        while not self._leaving.wait(pause):
            if not try_lock(keeper_lock, fcntl.LOCK_SH):
                pause = WATCH_SECONDS
                continue
            fcntl.flock(keeper_lock, fcntl.LOCK_UN)
            log.warning("the embedded server has ended; starting it again", log=str(self._folder.log))
            try:
                self.start()
            except (RunebusError, OSError) as error:
                log.error("can't start the embedded server", cause=str(error))
                pause = min(pause * 2, RETRY_SECONDS)

    def _start_keeper(self) -> subprocess.Popen[bytes]:
        folder = self._folder
        self._reap()
        folder.check_room()
        # Cleaners of /tmp remove an empty folder.
        if folder.socket.parent != folder.store:
            folder.make()
        binary = server_binary(folder.cache)
        command = [sys.executable, "-P", "-m", keeper.__name__, str(folder.path), str(binary)]
        # Appended to, since it says why the last server ended.
        with folder.log.open("ab") as output:
            if output.tell() > MAX_LOG_BYTES:
                output.truncate(0)
            # In a session of its own, so that Ctrl-C lets the workers finish before the server goes.
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        self._keepers.append(process)
        return process

    def _reap(self) -> None:
        self._keepers = [each for each in self._keepers if each.poll() is None]


def _open_users_lock(folder: DataFolder) -> IO[str]:
    folder.make()
    folder.keeper_lock.touch()
    return folder.users_lock.open("a")


def _answers(path: Path) -> bool:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(str(path))
            connection.sendall(b"PING\r\n")
            return connection.recv(64).startswith(b"+PONG")
    except OSError:
        return False


def _print(line: str) -> None:
    # Standard error may be a file on the disk that is full.
    with suppress(OSError):
        print(line, file=sys.stderr)
