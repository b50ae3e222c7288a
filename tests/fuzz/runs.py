"""How long fuzzing runs: a few fixed examples by default, or FUZZ_EXAMPLES new ones for each target."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

LONG = int(os.environ.get("FUZZ_EXAMPLES") or 0)


def fuzzed(quick):
    """Gives the test `random`, whose choices Hypothesis makes, replays and shrinks."""
    chosen = settings(
        max_examples=LONG or quick,
        derandomize=not LONG,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )

    def decorate(test):
        test = chosen(given(random=st.randoms(use_true_random=False))(test))
        return pytest.mark.timeout(0)(test) if LONG else test

    return decorate
