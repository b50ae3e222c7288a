from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from runebus.errors import RunebusError
from runebus.gateway.accounts.issuers import client_ids_by_issuer
from runebus.gateway.http.origins import normal_origin
from runebus.operations.http.settings import listed

if TYPE_CHECKING:
    from runebus.web.site import Site

MIN_SECRET_BYTES = 32
ALGORITHM = "HS256"


@dataclass(frozen=True, kw_only=True)
class GatewaySettings:
    """docs/clients/gateway.md explains each."""

    secret: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    oidc: tuple[str, ...] = ()
    site: "Site | None" = None
    token_seconds: int = 15 * 60
    login_days: int = 90
    rate: int = 50
    signups_per_minute: int = 60
    max_sockets: int = 20_000
    max_streams: int = 50_000
    max_pending: int = 5_000
    max_lag_seconds: float = 5.0

    def __post_init__(self) -> None:
        if self.secret is not None:
            _check_secret(self.secret.encode(errors="surrogateescape"))
        object.__setattr__(self, "origins", tuple(map(_origin, listed(self.origins))))
        client_ids_by_issuer(self.oidc)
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


def _check_secret(secret: bytes) -> None:
    import jwt  # Slow to import, and most commands are given no secret.

    advice = "`openssl rand -hex 32` makes one"
    if len(secret) < MIN_SECRET_BYTES:
        raise RunebusError(f"the secret must have at least {MIN_SECRET_BYTES} bytes; {advice}")
    try:
        jwt.encode({}, secret, ALGORITHM)
    except jwt.InvalidKeyError:
        raise RunebusError(f"--secret takes random text, not a key or a certificate; {advice}") from None


def _origin(text: str) -> str:
    if (origin := normal_origin(text)) is None:
        raise RunebusError(f"an origin is a site with no path, as in https://play.example.com, not {text!r}")
    return origin
