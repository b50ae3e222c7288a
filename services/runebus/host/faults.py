import traceback
from pathlib import Path

_OURS = Path(__file__).parents[1]


def describe_fault(error: BaseException) -> str:
    """An error in somebody's game or plugin, on one line, with the place where it was raised."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError({error.msg!r}) at {error.filename}:{error.lineno}"
    last = traceback.extract_tb(error.__traceback__)[-1]
    if last.filename.startswith("<") or Path(last.filename).is_relative_to(_OURS):
        return repr(error)
    return f"{error!r} at {last.filename}:{last.lineno}"
