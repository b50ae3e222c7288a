"""Node, from PATH or else from conda-forge, and the npm tools that tests/support/npm locks."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import platformdirs

from runebus.store.embedded.binary import Program, find_binary

NODE = Program(
    name="Node",
    commands=("node",),
    oldest_major_version=20,
    package="nodejs >=22,<25",
    advice="Put Node 20.10 or later on PATH",
)
# Node 20 has its WebSocket behind a flag.
FLAGS = ("--experimental-websocket", "--no-warnings")
LOCKED = Path(__file__).with_name("npm")


@cache
def node():
    """The command that runs a script."""
    return (str(find_binary(NODE)), *FLAGS)


@cache
def npm_modules():
    """A node_modules folder in the user's cache, installed once for each version of the lock file."""
    digest = hashlib.sha256((LOCKED / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = platformdirs.user_cache_path("runebus") / f"npm-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            shutil.copytree(LOCKED, folder, dirs_exist_ok=True)
            # Some systems package Node without npm.
            with_npm = NODE if shutil.which("npm") else replace(NODE, commands=("npm",))
            path = f"{find_binary(with_npm).parent}{os.pathsep}{os.environ['PATH']}"
            command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run(command, cwd=folder, env={**os.environ, "PATH": path}, check=True)
            (folder / ".installed").touch()
    return folder / "node_modules"


def run_node(*arguments, **options):
    result = subprocess.run(
        [*node(), *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
