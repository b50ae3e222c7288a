import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tools.simulator.run import simulate

ROOT = Path(__file__).parents[2]


def python(*arguments, hash_seed="0"):
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    return subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )


@pytest.mark.long
def test_a_seed_gives_one_trace_under_any_hash_seed_and_whatever_ran_before():
    runs = [simulate(seed, tracing=True) for seed in range(20)]
    script = (
        "import json; from tools.simulator.run import simulate;"
        "runs = [simulate(seed, tracing=True) for seed in reversed(range(20))];"
        "print(json.dumps([[run.fingerprint, run.trace] for run in reversed(runs)]))"
    )
    for hash_seed in ("1", "2"):
        elsewhere = json.loads(python("-c", script, hash_seed=hash_seed).stdout)
        assert elsewhere == [[run.fingerprint, run.trace] for run in runs]
    assert len({run.fingerprint for run in runs}) == len(runs)


@pytest.mark.long
def test_a_campaign_names_its_failed_seeds_and_one_replays_with_a_trace():
    campaign = python("-m", "tools.simulator", "--runs", "12", "--jobs", "2", "--without", "seen", "--json")
    tally = json.loads(campaign.stdout)
    assert (campaign.returncode, tally["runs"]) == (1, 12)
    seed, failures = next(iter(tally["failures"].items()))

    replay = python("-m", "tools.simulator", "--seed", seed, "--without", "seen")
    assert replay.returncode == 1
    assert "FAULT" in replay.stdout
    assert failures[0] in replay.stdout


def test_a_clean_campaign_exits_with_0_and_an_empty_one_is_refused():
    clean, empty = (
        python("-m", "tools.simulator", "--runs", "3"),
        python("-m", "tools.simulator", "--runs", "0"),
    )
    assert (clean.returncode, empty.returncode) == (0, 2)
    assert "0 of 3 runs failed" in clean.stdout
    assert "--runs must be from 1" in empty.stderr
