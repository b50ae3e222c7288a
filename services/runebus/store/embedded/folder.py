"""The files of a data directory, and the locks through which its users and its keeper meet.

Every user holds `users.lock` shared. The keeper holds `keeper.lock`, and waits to hold `users.lock` alone:
when it does, the last user has gone, however it went, and the keeper stops the server. While there are
users, a free `keeper.lock` means that the server has ended, and any of them starts another keeper.
"""

import errno
import fcntl
import hashlib
import os
import tempfile
from pathlib import Path
from typing import IO

# sockaddr_un holds 104 bytes on macOS.
MAX_SOCKET_PATH = 100
# With less room, a server would load the whole store only to end at one of its first writes.
ROOM_BYTES = 2**20
# A full disk, a quota, and a limit on the size of files.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = path / "redis"
        self.log = path / "redis.log"
        self.users_lock = path / "users.lock"
        self.keeper_lock = path / "keeper.lock"
        self.cache = path / "cache"
        # Every keeper must choose the same one, since the users keep its URL.
        self.socket = self.store / "redis.sock"
        if len(bytes(self.socket)) > MAX_SOCKET_PATH:
            name = hashlib.sha256(bytes(path)).hexdigest()[:32]
            self.socket = Path(f"/tmp/runebus-{os.getuid()}", f"{name}.sock")

    def make(self) -> None:
        for folder in (self.path, self.store, self.socket.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.socket.parent != self.store:
            found = self.socket.parent.lstat()
            if found.st_uid != os.getuid() or found.st_mode & 0o077:
                raise PermissionError(errno.EACCES, f"{self.socket.parent} isn't private to you")

    def check_room(self) -> None:
        """Raises one of `NO_ROOM`. It takes a write to tell, since free space says nothing of quotas."""
        with tempfile.TemporaryFile(dir=self.store) as file:
            file.write(bytes(ROOM_BYTES))
            file.flush()


def try_lock(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def could_lock(path: Path, mode: int) -> bool:
    with path.open("a") as file:
        return try_lock(file, mode)
