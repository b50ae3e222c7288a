from hypothesis import given, settings
from hypothesis import strategies as st

from runebus.analytics.tables.file_names import Position, TableFile, cover, end_of
from runebus.analytics.writing.compaction import (
    FEWEST_TO_MERGE,
    FULL_BYTES,
    GRACE_MS,
    superseded,
    worth_merging,
)


def part(after, last, written=0, size=1, tag=0):
    return TableFile(f"{after}_{last}_{tag}", size, Position(after, 0), Position(last, 0), "", written)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 8), st.integers(0, 1)), max_size=12))
def test_any_files_are_read_once_each_entry_up_to_the_first_gap_and_deleting_loses_nothing(ranges):
    parts = [part(after, after + span, written, tag=n) for n, (after, span, written) in enumerate(ranges)]
    held = {entry for each in parts for entry in range(each.after.ms + 1, each.last.ms + 1)}
    first_gap = min(set(range(1, 30)) - held)
    pieces = cover(parts)

    read = [entry for each, after in pieces for entry in range(after.ms + 1, each.last.ms + 1)]
    assert read == list(range(1, first_gap))
    assert all(each.after <= after for each, after in pieces)
    gone = superseded(parts, GRACE_MS)
    assert cover(set(parts) - set(gone)) == pieces


def test_a_replaced_file_stays_until_its_replacement_is_as_old_as_the_grace():
    parts = [part(0, 1), part(1, 2), part(0, 2, written=1_000), part(2, 3)]
    assert superseded(parts, GRACE_MS + 999) == []
    assert set(superseded(parts, GRACE_MS + 1_000)) == set(parts[:2])


def test_compaction_keeps_the_files_few_and_rewrites_each_row_a_few_times():
    parts, rewritten, most, size = [], 0, 0, 50_000
    for n in range(3_000):
        parts.append(part(n, n + 1, size=size))
        while run := worth_merging(cover(parts)):
            merged = part(run[0].part.after.ms, end_of(run).ms, size=sum(each.size for each, _ in run))
            parts = [each for each, _ in cover([*parts, merged])]
            rewritten += merged.size
        most = max(most, sum(each.size < FULL_BYTES for each in parts))
    assert most <= 3 * FEWEST_TO_MERGE
    assert rewritten / (3_000 * size) < 8
