"""The process that runs the embedded server for as long as anyone uses it: `python -m ... DATA SERVER`."""

import ctypes
import fcntl
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from runebus.embedded.folder import DataFolder, try_lock

ANOTHER_KEEPER = 3
# sockaddr_un holds 104 bytes on macOS.
MAX_SOCKET_PATH = 100
PR_SET_PDEATHSIG = 1


def server_arguments(store: Path) -> list[str]:
    """A server that syncs each write before it answers, and never drops a key."""
    options = {
        "dir": str(store),
        "appendonly": "yes",
        "appendfsync": "always",
        # An older server, or Redis after Valkey, can read commands but not a newer one's snapshot format.
        "aof-use-rdb-preamble": "no",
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
        socket, spare = folder.store / "redis.sock", None
        if len(bytes(socket)) > MAX_SOCKET_PATH:
            spare = tempfile.mkdtemp(prefix="runebus-", dir="/tmp")
            socket = Path(spare, "redis.sock")
        folder.socket_note.write_text(f"{folder.path}\n{socket}")
        private = ["--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "600"]
        try:
            return _run([binary, *server_arguments(folder.store), *private], deserted)
        finally:
            folder.socket_note.unlink(missing_ok=True)
            if spare:
                shutil.rmtree(spare, ignore_errors=True)


def _run(command: list[str], deserted: threading.Event) -> int:
    while True:
        server = subprocess.Popen(command, preexec_fn=_end_with_keeper, umask=0o077)
        while server.poll() is None:
            if deserted.wait(0.1):
                server.terminate()
                server.wait()
                return 0
        # A server that was killed comes back. One that gave up would only give up again.
        if server.returncode >= 0:
            return 1 if server.returncode else 0
        time.sleep(0.2)


def _end_with_keeper() -> None:
    if _LIBC is not None:
        _LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None

if __name__ == "__main__":
    sys.exit(keep(DataFolder(Path(sys.argv[1])), sys.argv[2]))
