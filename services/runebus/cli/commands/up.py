from runebus.cli.flags.gateway import DEFAULT_GATEWAY, GatewayFlags
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.serving.serve import DEFAULT_SERVING, ServingFlags, run_services
from runebus.host.deployment import find_deployment

GROUP = "Run"


def up(
    *,
    store: StoreFlags = DEFAULT_STORE,
    serving: ServingFlags = DEFAULT_SERVING,
    gateway_flags: GatewayFlags = DEFAULT_GATEWAY,
) -> None:
    """Run every service. Prints a line that starts with `ready` once they are up."""
    run_services(find_deployment(serving.without).names, store, serving, gateway_flags)
