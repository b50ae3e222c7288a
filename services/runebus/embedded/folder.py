"""The files of a data directory, and the locks through which its users and its keeper meet.

Every user holds `users.lock` shared. The keeper holds `keeper.lock`, and waits to hold `users.lock` alone:
when it does, the last user has gone, however it went, and the keeper stops the server.
"""

import fcntl
from pathlib import Path
from typing import IO


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = path / "redis"
        self.log = path / "redis.log"
        self.socket_note = path / "redis.socket"
        self.users_lock = path / "users.lock"
        self.keeper_lock = path / "keeper.lock"


def try_lock(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def could_lock(path: Path, mode: int) -> bool:
    with path.open("a") as file:
        return try_lock(file, mode)
