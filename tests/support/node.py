"""Node, from PATH or conda-forge, the tools that tests/support/npm locks, and our own npm package."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from runebus.store.embedded.binary import Program, find_binary
from tests.support.processes import ROOT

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
PACKAGE = ROOT / "clients/javascript"
_BUILT = shutil.ignore_patterns("node_modules", "types", "*.tgz")


@cache
def plain_node():
    return str(find_binary(NODE))


def node():
    """The command that runs a script with the WebSocket that browsers have."""
    return (plain_node(), *FLAGS)


@cache
def npm_modules():
    """The node_modules folder of the locked tools."""

    def install(folder):
        shutil.copytree(LOCKED, folder, dirs_exist_ok=True)
        _npm("ci", "--ignore-scripts", cwd=folder)

    return _made_once("npm", [LOCKED / "package-lock.json"], install) / "node_modules"


def with_package(folder):
    """Lets the scripts in `folder` import "runebus": the client, packed and installed in an empty folder."""
    (folder / "node_modules").symlink_to(_installed_package())
    return folder


@cache
def _installed_package():
    def install(folder):
        with TemporaryDirectory() as temporary:
            source = Path(shutil.copytree(PACKAGE, f"{temporary}/source", ignore=_BUILT))
            _npm("ci", cwd=source)
            _npm("pack", cwd=source)
            _npm("install", "--prefix", folder, *source.glob("*.tgz"), cwd=folder)

    sources = sorted([*PACKAGE.glob("*.js*"), *PACKAGE.glob("src/*")])
    return _made_once("client", sources, install) / "node_modules"


def _made_once(name, sources, make):
    """A folder in the user's cache, made once for each version of its sources."""
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]
    folder = platformdirs.user_cache_path("runebus") / f"{name}-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            make(folder)
            (folder / ".installed").touch()
    return folder


def _npm(*arguments, cwd):
    # Some systems package Node without npm.
    with_npm = NODE if shutil.which("npm") else replace(NODE, commands=("npm",))
    path = f"{find_binary(with_npm).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["npm", *arguments, "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(command, cwd=cwd, env={**os.environ, "PATH": path}, check=True)


def run_tsc(*arguments, cwd):
    flags = "--strict --noEmit --skipDefaultLibCheck --target es2022 --module nodenext"
    return run_node(npm_modules() / "typescript/bin/tsc", *flags.split(), *arguments, cwd=cwd)


def run_node(*arguments, **options):
    result = subprocess.run(
        [*node(), *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
