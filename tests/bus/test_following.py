"""`follow` is the one loop under every reader that waits for new entries."""

from contextlib import aclosing

import pytest
from redis.exceptions import ConnectionError, ResponseError

from runebus.bus.streams.following import follow

ENTRIES = [(b"%d-0" % number, {}) for number in range(1, 6)]


def one_page_then(ending):
    async def source(after):
        start = int(after.partition("-")[0])
        yield ENTRIES[start : start + 2]
        yield []
        if ending is not None:
            raise ending

    return source


@pytest.mark.parametrize("ending", [None, ConnectionError("lost")])
async def test_a_source_that_ends_or_is_lost_is_opened_again_with_no_gap_or_repeat(ending):
    seen, errors = [], []
    async with aclosing(follow(one_page_then(ending), on_error=errors.append)) as pages:
        while len(seen) < len(ENTRIES):
            seen += await anext(pages)
    assert seen == ENTRIES
    assert errors == ([ending] * 2 if ending else [])


async def test_any_other_error_reaches_the_reader():
    with pytest.raises(ResponseError):
        async for _ in follow(one_page_then(ResponseError("WRONGTYPE"))):
            pass
