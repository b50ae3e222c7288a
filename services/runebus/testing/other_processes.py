"""Plays scenarios again in other processes, where sets of strings come out in other orders."""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import msgspec

from runebus.errors import RunebusError
from runebus.host.games import find_game, installed_games
from runebus.matches.scenario import Line, parse_scenario, run_scenario, write_scenario
from runebus_domain.kernel.content import content_hash
from runebus_domain.kernel.game import AnyGame

HASH_SEEDS = ("1", "2", "3")


def first_disagreement(game: AnyGame, content: Any, lines: Sequence[Line]) -> int | None:
    """The index of the first line whose outcome depends on the process. Others find a game by its entry
    point, so one that isn't installed is not checked."""
    if installed_games().get(game.name) is not game:
        return None
    job = msgspec.json.encode((game.name, content, write_scenario(lines)))
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(partial(_run, job), HASH_SEEDS))
    return next((index for index, each in enumerate(zip(*runs, strict=True)) if len(set(each)) > 1), None)


def _run(job: bytes, hash_seed: str) -> list[bytes]:
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", f"from {__name__} import play_job; play_job()"]
    done = subprocess.run(command, input=job, env=environment, capture_output=True)
    if done.returncode:
        raise RunebusError(f"the game failed in another process:\n{done.stderr.decode(errors='replace')}")
    # The last line, in case the game prints.
    return done.stdout.splitlines()[-1].split()


def play_job() -> None:
    name, blob, scenario = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[str, msgspec.Raw, str])
    game = find_game(name)
    content = game.content and msgspec.json.decode(blob, type=game.content.type)
    results = run_scenario(parse_scenario(scenario), {name: game}, content)
    digests = [content_hash(msgspec.json.encode(result.get("events"))) for result in results]
    print("\n" + " ".join(digests))
