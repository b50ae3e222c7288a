"""Tunes the garbage collector.

By default it walks every module's objects again and again, and each batch's while they are still in use.
That takes about a sixth of the CPU of `runebus --help`, and these thresholds save more than half of it.
"""

import gc


def collect_seldom() -> None:
    # A pause grows with the objects that it walks. While a crowd arrives, these keep it near 30 ms.
    gc.set_threshold(10_000, 0, 100)


def freeze_heap() -> None:
    """For a busy process that has started up: what it has now, it keeps."""
    collect_seldom()
    gc.collect()
    gc.freeze()
