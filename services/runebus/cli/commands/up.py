from typing import Annotated

from cyclopts import Parameter

from runebus.cli.flags.gateway import DEFAULT_GATEWAY, GatewayFlags
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.serving.serve import DEFAULT_SERVING, ServingFlags, run_services
from runebus.host.deployment import find_deployment

GROUP = "Run"


def up(
    *,
    reload: Annotated[bool, Parameter(env_var="RUNEBUS_RELOAD")] = False,
    store: StoreFlags = DEFAULT_STORE,
    serving: ServingFlags = DEFAULT_SERVING,
    gateway_flags: GatewayFlags = DEFAULT_GATEWAY,
) -> None:
    """Run every service. Prints a line that starts with `ready` once they are up.

    Parameters
    ----------
    reload
        For development: restart when a game's or a service's files, or the site, change.
    """
    if reload:
        from runebus.cli.serving.reloading import run_reloading  # Only this needs watchfiles.

        run_reloading(store, gateway_flags.site)
        return
    run_services(find_deployment(serving.without, serving.games).names, store, serving, gateway_flags)
