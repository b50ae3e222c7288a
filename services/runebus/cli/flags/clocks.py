"""The flags that choose a match's time control."""

from dataclasses import dataclass

from cyclopts import Parameter

from runebus.errors import RunebusError
from runebus_contracts.limits import MAX_BANK_SECONDS, MAX_TURN_SECONDS
from runebus_contracts.match import TimeBank


@Parameter(name="*", group="Time control")
@dataclass(frozen=True, kw_only=True)
class ClockFlags:
    """
    Parameters
    ----------
    turn_seconds
        The time for each turn, up to 7 days.
    bank_seconds
        Each seat's time for the whole match, up to 30 days. A seat whose bank is empty forfeits.
    increment_seconds
        What each turn that a seat plays adds to its bank.
    """

    turn_seconds: int | None = None
    bank_seconds: int | None = None
    increment_seconds: int | None = None

    def read(self) -> tuple[int | None, TimeBank | None]:
        """A match's `turn_seconds` and `bank`."""
        for flag, value, least, most in (
            ("--turn-seconds", self.turn_seconds, 1, MAX_TURN_SECONDS),
            ("--bank-seconds", self.bank_seconds, 1, MAX_BANK_SECONDS),
            ("--increment-seconds", self.increment_seconds, 0, MAX_TURN_SECONDS),
        ):
            if value is not None and not least <= value <= most:
                raise RunebusError(f"{flag} takes {least} to {most:,}, not {value:,}")
        if self.bank_seconds is not None:
            return self.turn_seconds, TimeBank(self.bank_seconds, self.increment_seconds or 0)
        if self.increment_seconds is not None:
            raise RunebusError("--increment-seconds goes with --bank-seconds")
        return self.turn_seconds, None


DEFAULT_CLOCKS = ClockFlags()
