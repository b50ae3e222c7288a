"""The gateway's settings, as flags and variables."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from runebus.gateway.settings import GatewaySettings

Secret = Annotated[str | None, Parameter(env_var="RUNEBUS_SECRET")]


@Parameter(name="*", group="Gateway")
@dataclass(frozen=True, kw_only=True)
class GatewayFlags:
    """
    Parameters
    ----------
    secret
        Signs tokens: at least 32 bytes. By default one is made once, and kept in the store.
    origins
        A site whose pages may use the gateway, as in https://play.example.com. May be repeated.
    oidc
        An OpenID Connect provider that players may sign in with, as ISSUER=CLIENT_ID. May be repeated.
    site
        A folder with your own name, logo, colours and pages, or with a whole client of your own.
    token_seconds
        How long a token lasts before it must be refreshed.
    login_days
        How long a login lasts without a refresh.
    rate
        Messages and requests a second, for each player.
    signups_per_minute
        New accounts from one address. 0 allows none.
    max_sockets
        The most sockets that one gateway holds.
    max_streams
        The most streams that one gateway follows.
    max_pending
        The most commands that wait for their outcomes in one partition, before players are told "busy".
    max_lag_seconds
        How long a command may lie unread on the bus before players are told "busy".
    """

    secret: Secret = field(default=None, repr=False)
    origins: Annotated[tuple[str, ...], Parameter(name="--origin", env_var="RUNEBUS_ORIGIN")] = ()
    oidc: Annotated[tuple[str, ...], Parameter(env_var="RUNEBUS_OIDC")] = ()
    site: Annotated[Path | None, Parameter(env_var="RUNEBUS_SITE")] = None
    token_seconds: Annotated[int, Parameter(env_var="RUNEBUS_TOKEN_SECONDS")] = GatewaySettings.token_seconds
    login_days: Annotated[int, Parameter(env_var="RUNEBUS_LOGIN_DAYS")] = GatewaySettings.login_days
    rate: Annotated[int, Parameter(env_var="RUNEBUS_RATE")] = GatewaySettings.rate
    signups_per_minute: Annotated[int, Parameter(env_var="RUNEBUS_SIGNUPS_PER_MINUTE")] = (
        GatewaySettings.signups_per_minute
    )
    max_sockets: Annotated[int, Parameter(env_var="RUNEBUS_MAX_SOCKETS")] = GatewaySettings.max_sockets
    max_streams: Annotated[int, Parameter(env_var="RUNEBUS_MAX_STREAMS")] = GatewaySettings.max_streams
    max_pending: Annotated[int, Parameter(env_var="RUNEBUS_MAX_PENDING")] = GatewaySettings.max_pending
    max_lag_seconds: Annotated[float, Parameter(env_var="RUNEBUS_MAX_LAG_SECONDS")] = (
        GatewaySettings.max_lag_seconds
    )

    def settings(self, *, with_site: bool = True) -> GatewaySettings:
        """A process that has no gateway needn't have the site's folder."""
        site = None
        if with_site and self.site is not None:
            from runebus.web.site import read_site  # Markdown is slow to import.

            site = read_site(self.site)
        return replace(GatewaySettings(**asdict(self)), site=site)


DEFAULT_GATEWAY = GatewayFlags()
