from collections.abc import Callable, Iterator
from contextlib import contextmanager

from runebus.cli.output.printing import progress_bar


@contextmanager
def showing_stages() -> Iterator[Callable[[str, int, int | None], None]]:
    """One progress bar for work in several stages. Tell it the stage, how much is done, and of how much."""
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or done
        )
