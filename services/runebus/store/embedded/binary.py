"""Finds a program, such as the server, installing it into the user's cache if PATH has none."""

import asyncio
import fcntl
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from runebus.errors import RunebusError


@dataclass(frozen=True, kw_only=True)
class Program:
    """Any of `commands` will do. The last is the one that conda-forge's `package` installs."""

    name: str
    commands: tuple[str, ...]
    oldest_major_version: int
    package: str
    # What to do if it can't be installed.
    advice: str
    newest_major_version: int = sys.maxsize
    # Where the package puts the command.
    folder: str = "bin"


SERVER = Program(
    name="Valkey",
    commands=("redis-server", "valkey-server"),
    # Functions arrived in Redis 7.0.
    oldest_major_version=7,
    package="valkey-server >=8,<10",
    advice="Put redis-server 7 or valkey-server on PATH, or give --redis URL",
)


def server_binary(spare_cache: Path | None = None) -> Path:
    return find_binary(SERVER, spare_cache)


def find_binary(program: Program, spare_cache: Path | None = None) -> Path:
    """`spare_cache` is for a user who has no home, or can't write there."""
    versions = range(program.oldest_major_version, program.newest_major_version + 1)
    for name in program.commands:
        if (found := shutil.which(name)) and _major_version(found) in versions:
            return Path(found)
    for cache in filter(None, (platformdirs.user_cache_path("runebus"), spare_cache)):
        try:
            return _cached_binary(program, cache)
        except OSError as error:
            failure = f"can't install {program.name} into {cache}: {error.strerror}. {program.advice}"
    raise RunebusError(failure)


def _major_version(program: str) -> int:
    try:
        banner = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return 0
    found = re.search(r"(?:^|\bv=?)(\d+)", banner)
    return int(found[1]) if found else 0


def _cached_binary(program: Program, cache: Path) -> Path:
    prefix = cache / program.name.lower()
    binary, finished = prefix / program.folder / program.commands[-1], prefix / ".installed"
    # Before the lock, which can't be opened in a cache that is read-only.
    if finished.exists() and binary.exists():
        return binary
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (finished.exists() and binary.exists()):
            later = " or later" * (program.newest_major_version > program.oldest_major_version)
            print(
                f"No {program.commands[0]} {program.oldest_major_version}{later} on PATH: "
                f"installing {program.name} from conda-forge into {prefix}",
                file=sys.stderr,
            )
            shutil.rmtree(prefix, ignore_errors=True)
            # On a thread, because the caller's may already run an event loop.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, _install(program, prefix, cache / "packages")).result()
            finished.touch()
    return binary


async def _install(program: Program, prefix: Path, packages: Path) -> None:
    import rattler  # Slow to import, and needed once.

    try:
        records = await rattler.solve(
            ["conda-forge"], [program.package], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())
    except Exception as error:
        raise RunebusError(
            f"can't install {program.name} from conda-forge ({error}). {program.advice}"
        ) from None
