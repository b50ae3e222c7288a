import traceback
from collections.abc import Iterable
from types import FrameType

from runebus.errors import RunebusError

FRAMES_SHOWN = 30


class GameFault(RunebusError):
    """A call that didn't return or raise as a function should. The message's last line is the cause."""


class OverBudget(GameFault):
    pass


class ProcessEnded(GameFault):
    """The call ended the process that it was tried in, or asked to end this one."""


class Interrupt(BaseException):
    """Raised inside a call that is over budget. It passes the game's own `except Exception`."""


def over_budget(cause: str, frames: Iterable[FrameType]) -> OverBudget:
    """`frames` begin with the innermost."""
    stack = traceback.StackSummary.extract(((frame, frame.f_lineno) for frame in frames), limit=FRAMES_SHOWN)
    stack.reverse()
    return OverBudget(f"Stopped at (most recent call last):\n{''.join(stack.format())}OverBudget: {cause}")
