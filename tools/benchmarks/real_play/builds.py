"""The builds to compare: each one's interpreter, and its pages' requests."""

import fcntl
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import platformdirs

from runebus.errors import RunebusError
from tools.benchmarks.real_play import pages, pages_0_1_0

ROOT = Path(__file__).parents[3]
RELEASE, RELEASE_COMMIT = "0.1.0", "35a9834"


class Build(NamedTuple):
    name: str
    python: Path
    pages: ModuleType

    def has_flag(self, flag: str) -> bool:
        command = [self.python, "-P", "-m", "runebus", "up", "--help"]
        wide = os.environ | {"COLUMNS": "200"}
        return flag in subprocess.run(command, capture_output=True, text=True, check=True, env=wide).stdout


THIS_BUILD = Build("this build", Path(sys.executable), pages)


def baseline_at(checkout: Path) -> Build:
    """A checkout that has this benchmark brings its own pages' requests. Any other is taken for 0.1.0."""
    python = checkout.expanduser().absolute() / ".venv/bin/python"
    if not python.exists():
        raise RunebusError(
            f"there is no {python}; --baseline takes a checkout in which `make install` was run"
        )
    if not (own := python.parents[2] / Path(pages.__file__).relative_to(ROOT)).exists():
        return Build(RELEASE, python, pages_0_1_0)
    spec = importlib.util.spec_from_file_location("baseline_pages", own)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return Build("baseline", python, module)


def installed_release() -> Path:
    """0.1.0 from the repository's history, with the dependencies that it locked. It is installed once."""
    cache = platformdirs.user_cache_path("runebus", ensure_exists=True)
    checkout = cache / f"baseline-{RELEASE_COMMIT}-{sys.implementation.cache_tag}"
    with (cache / "baseline.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done := checkout / "installed").exists():
            print(f"Installing {RELEASE} in {checkout}", file=sys.stderr)
            source = subprocess.run(["git", "archive", RELEASE_COMMIT], cwd=ROOT, capture_output=True)
            if source.returncode:
                raise RunebusError(
                    f"this clone lacks {RELEASE}, commit {RELEASE_COMMIT}. "
                    "Run `git fetch --unshallow`, or name a checkout of it with --baseline"
                )
            checkout.mkdir(exist_ok=True)
            subprocess.run(["tar", "-x"], input=source.stdout, cwd=checkout, check=True)
            sync = [
                "sync",
                "--quiet",
                "--frozen",
                "--no-dev",
                "--compile-bytecode",
                "--python",
                sys.executable,
            ]
            subprocess.run([Path(sys.executable).with_name("uv"), *sync], cwd=checkout, check=True)
            done.touch()
    return checkout
