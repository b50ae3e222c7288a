"""Finding Chromium, or installing it."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

SETTING = "CHROMIUM"
COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)
INSTALL_SECONDS = 600
PASSWORD = "correct horse"


class NoBrowser(Exception):
    pass


def find_chromium(playwright):
    if named := os.environ.get(SETTING):
        if path := shutil.which(named):
            return path
        raise NoBrowser(f"{SETTING} is {named!r}, which is not a program")
    failures = []
    cache = platformdirs.user_cache_path("runebus", ensure_exists=True)
    with (cache / "chromium.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in _installers():
            if _installed(playwright):
                break
            try:
                subprocess.run(command, capture_output=True, check=True, timeout=INSTALL_SECONDS)
            except subprocess.SubprocessError as error:
                failures.append(f"{error} {(error.stderr or b'').decode(errors='replace')[-300:]}")
    if path := _installed(playwright):
        return path
    raise NoBrowser(f"no Chromium: put one on PATH, or name it in {SETTING}. " + " ".join(failures))


def _installed(playwright):
    candidates = [*map(shutil.which, COMMANDS), playwright.chromium.executable_path]
    return next((path for path in candidates if path and Path(path).exists()), None)


def _installers():
    # The system's package comes first, because it brings the libraries that Chromium needs.
    if os.geteuid() == 0 and shutil.which("apt-get"):
        yield ["sh", "-c", "apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y chromium"]
    yield [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


async def ask_for_match(page, game, way, action, **choices):
    """From the lobby. `choices` are by the labels of the dialog's fields."""
    await button(page.get_by_role("article", name=game), way).click()
    dialog = page.get_by_role("dialog")
    for label, value in choices.items():
        field = dialog.get_by_label(label)
        is_menu = await field.evaluate("field => field.matches('select')")
        await (field.select_option(value) if is_menu else field.fill(value))
    await button(dialog, action).click()


async def resign(page):
    await button(page, "Resign").click()
    await button(page.get_by_role("dialog"), "Resign").click()
