"""The garbage collector's defaults would walk every module's objects again and again, and each batch's while
it is still in use."""

import gc


def collect_seldom() -> None:
    gc.set_threshold(20_000, 20, 20)


def freeze_heap() -> None:
    """For a busy process that has started up: what it has now, it keeps."""
    collect_seldom()
    gc.collect()
    gc.freeze()
