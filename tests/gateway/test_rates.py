import pytest

from runebus.gateway import rate_limits as rates
from runebus.gateway.denial import Denied
from runebus.gateway.rate_limits import RateLimiter


def test_work_that_is_done_is_never_refused_but_holds_up_the_next_request():
    limit = RateLimiter(1)
    for _ in range(2):
        limit.charge("ann", 1_000, done=True)
    with pytest.raises(Denied) as denied:
        limit.charge("ann")
    assert 1_900 < denied.value.retry_after < 2_000
    limit.charge("bob")


def test_a_crowd_is_forgotten_before_whoever_is_furthest_over_the_rate(monkeypatch):
    monkeypatch.setattr(rates, "MAX_TRACKED", 10)
    limit = RateLimiter(1)
    limit.charge("ann", 1_000, done=True)
    for number in range(100):
        limit.charge(f"player {number}")
        assert len(limit._booked) <= 10
    with pytest.raises(Denied):
        limit.charge("ann")
