"""The process that runs the embedded server until it ends or nobody uses it: `python -m ... DATA SERVER`."""

import ctypes
import fcntl
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

from runebus.store.embedded.folder import DataFolder, try_lock
from runebus.store.embedded.repair import cut_torn_write, remove_unfinished_rewrites

ANOTHER_KEEPER = 3
PR_SET_PDEATHSIG = 1


def server_arguments(store: Path) -> list[str]:
    """A server that syncs each write before it answers, and never drops a key."""
    options = {
        "dir": str(store),
        "appendonly": "yes",
        "appendfsync": "always",
        # An older server, or Redis after Valkey, can read commands but not a newer one's snapshot format.
        "aof-use-rdb-preamble": "no",
        # Records never change, so a rewrite saves little, and costs as much as writing them all again.
        "auto-aof-rewrite-percentage": "200",
        "auto-aof-rewrite-min-size": "256mb",
        "save": "",
        "maxmemory-policy": "noeviction",
        # A new stream would otherwise take 4.5 KB. Much smaller, and each record needs a node of its own.
        "stream-node-max-bytes": "1024",
        # Each command looks for itself among its stream's outcomes, and a listpack is searched end to end.
        "hash-max-listpack-entries": "16",
    }
    return [word for name, value in options.items() for word in (f"--{name}", value)]


def keep(folder: DataFolder, binary: str) -> int:
    with folder.keeper_lock.open("a") as keeper, folder.users_lock.open("a") as users:
        if not try_lock(keeper, fcntl.LOCK_EX):
            return ANOTHER_KEEPER
        deserted = threading.Event()

        def wait_for_last_user() -> None:
            fcntl.flock(users, fcntl.LOCK_EX)
            deserted.set()

        threading.Thread(target=wait_for_last_user, daemon=True).start()
        private = ["--port", "0", "--unixsocket", str(folder.socket), "--unixsocketperm", "600"]
        command = [binary, *server_arguments(folder.store), *private, "--aof-load-truncated", "no"]
        remove_unfinished_rewrites(folder.store)
        status = _run(command, keeper, deserted)
        if status > 0 and cut_torn_write(folder.store):
            status = _run(command, keeper, deserted)
        return 1 if status else 0


def _run(command: list[str], lock: IO[str], deserted: threading.Event) -> int:
    # The server holds the lock too, so that no second one opens its files before it has gone.
    server = subprocess.Popen(command, preexec_fn=_end_with_keeper, umask=0o077, pass_fds=[lock.fileno()])
    while server.poll() is None:
        if deserted.wait(0.1):
            server.terminate()
            server.wait()
    return server.returncode


def _end_with_keeper() -> None:
    if _LIBC is not None:
        _LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None

if __name__ == "__main__":
    sys.exit(keep(DataFolder(Path(sys.argv[1])), sys.argv[2]))
