import re
from dataclasses import dataclass, field

from runebus.errors import RunebusError

MIN_SECRET_BYTES = 32


@dataclass(frozen=True, kw_only=True)
class GatewaySettings:
    """docs/gateway.md explains each."""

    secret: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    token_seconds: int = 15 * 60
    login_days: int = 90
    rate: int = 50
    signups_per_minute: int = 60
    max_sockets: int = 20_000
    max_streams: int = 50_000
    max_pending: int = 5_000
    max_lag_seconds: float = 5.0

    def __post_init__(self) -> None:
        if self.secret is not None and len(self.secret.encode(errors="replace")) < MIN_SECRET_BYTES:
            raise RunebusError(f"the secret must have at least {MIN_SECRET_BYTES} bytes")
        for origin in self.origins:
            if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9.:\[\]_-]+", origin):
                raise RunebusError(
                    f"an origin is lower case with no path, as in https://play.example.com, not {origin!r}"
                )
        for name, least, most in (
            ("token_seconds", 1, 86_400),
            ("login_days", 1, 3_650),
            ("rate", 1, 1_000_000),
            ("signups_per_minute", 0, 1_000_000),
            ("max_sockets", 1, 1_000_000),
            ("max_streams", 1, 10_000_000),
            ("max_pending", 1, 1_000_000),
            ("max_lag_seconds", 0.1, 600),
        ):
            if not least <= (value := getattr(self, name)) <= most:
                raise RunebusError(
                    f"{name.replace('_', '-')} must be from {least:,} to {most:,}, not {value}"
                )
