import pytest

from tests.support.worker import CHECKS
from tools.chaos.traps import TRAPS, spring

HARM = {
    "token": "and the store has 1",
    "cursor_exists": "nobody was warned",
    "follows": "isn't among its commands",
    "last_exists": "isn't among its commands",
    "seen": "was applied 2 times",
}


def test_each_of_the_commits_checks_has_a_trap():
    assert TRAPS.keys() == CHECKS.keys() == HARM.keys()


@pytest.mark.long
@pytest.mark.parametrize("check", TRAPS)
async def test_the_checker_fails_a_real_worker_that_lacks_the_check(tmp_path, check):
    assert HARM[check] in "\n".join(await spring(tmp_path / "run", check, guarded=False))
