"""Finding Chromium, or installing it."""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import pytest

SETTING = "CHROMIUM"
# It opens a page for a fifth of the processor time that the whole browser takes.
SHELL = "chromium-headless-shell"
COMMANDS = (SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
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
    install(lambda: shutil.which(SHELL), apt_installers(SHELL))
    by_playwright = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    failures = install(lambda: _installed(playwright), [*apt_installers("chromium"), by_playwright])
    if path := _installed(playwright):
        return path
    raise NoBrowser(f"no Chromium: put one on PATH, or name it in {SETTING}. {failures}")


def install(is_installed, commands):
    """Runs each command until one has worked, and gives what went wrong."""
    failures = []
    cache = platformdirs.user_cache_path("runebus", ensure_exists=True)
    with (cache / "browsers.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in commands:
            if is_installed():
                break
            try:
                subprocess.run(command, capture_output=True, check=True, timeout=INSTALL_SECONDS)
            except subprocess.SubprocessError as error:
                failures.append(f"{error} {(error.stderr or b'').decode(errors='replace')[-300:]}")
    return " ".join(failures)


def _installed(playwright):
    candidates = [*map(shutil.which, COMMANDS), playwright.chromium.executable_path]
    return next((path for path in candidates if path and Path(path).exists()), None)


def apt_installers(package):
    """The system's package comes first, because it brings the libraries that a browser needs."""
    if os.geteuid() == 0 and shutil.which("apt-get"):
        yield ["sh", "-c", f"apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y {package}"]


@contextmanager
def needing_browser():
    try:
        yield
    except NoBrowser as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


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
