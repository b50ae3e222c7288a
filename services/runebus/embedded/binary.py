"""Finds a server program, installing one into the user's cache if PATH has none."""

import asyncio
import fcntl
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from runebus.errors import RunebusError

PACKAGE = "valkey-server >=8,<10"
# Functions arrived in Redis 7.0.
OLDEST_MAJOR_VERSION = 7


def server_binary() -> Path:
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _major_version(found) >= OLDEST_MAJOR_VERSION:
            return Path(found)
    return _cached_binary()


def _major_version(program: str) -> int:
    try:
        banner = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    found = re.search(r"v=(\d+)", banner)
    return int(found[1]) if found else 0


def _cached_binary() -> Path:
    cache = platformdirs.user_cache_path("runebus", ensure_exists=True)
    prefix = cache / "valkey"
    binary, finished = prefix / "bin" / "valkey-server", prefix / ".installed"
    with (cache / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (finished.exists() and binary.exists()):
            print(
                f"No Redis 7 or later on PATH: installing Valkey from conda-forge into {prefix}",
                file=sys.stderr,
            )
            shutil.rmtree(prefix, ignore_errors=True)
            # On a thread, because the caller's may already run an event loop.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, _install(prefix, cache / "packages")).result()
            finished.touch()
    return binary


async def _install(prefix: Path, packages: Path) -> None:
    import rattler  # Slow to import, and needed once.

    try:
        records = await rattler.solve(
            ["conda-forge"], [PACKAGE], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())
    except Exception as error:
        raise RunebusError(
            f"can't install Valkey from conda-forge ({error}). "
            "Put redis-server 7 or valkey-server on PATH, or give --redis URL"
        ) from None
