from dataclasses import dataclass, fields

from runebus.errors import RunebusError

MAX_SECONDS = 10 * 365 * 24 * 60 * 60


@dataclass(frozen=True, kw_only=True)
class ArchiveSettings:
    """docs/operators/archive.md explains each."""

    retain_seconds: float = 600
    idle_seconds: float = 3 * 24 * 60 * 60
    group_lag_seconds: float | None = None
    sweep_seconds: float = 5

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None and not 0 <= value <= MAX_SECONDS:
                raise RunebusError(
                    f"{field.name.replace('_', '-')} must be from 0 to {MAX_SECONDS:,}, not {value}"
                )
