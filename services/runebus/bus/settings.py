from dataclasses import dataclass

from runebus.errors import RunebusError

MAX_BATCH_SIZE = 2_000


@dataclass(frozen=True, kw_only=True)
class BusSettings:
    """How workers run. docs/commands.md explains each."""

    batch_size: int = 256
    cache_size: int = 10_000
    snapshot_every: int = 100
    lease_seconds: float = 3.0

    def __post_init__(self) -> None:
        for name, least, most in (
            ("batch_size", 1, MAX_BATCH_SIZE),
            ("cache_size", 1, 10_000_000),
            ("snapshot_every", 1, 100_000),
            ("lease_seconds", 0.3, 600),
        ):
            if not least <= (value := getattr(self, name)) <= most:
                raise RunebusError(
                    f"{name.replace('_', '-')} must be from {least:,} to {most:,}, not {value}"
                )
