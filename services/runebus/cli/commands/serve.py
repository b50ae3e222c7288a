from runebus.cli.flags.gateway import DEFAULT_GATEWAY, GatewayFlags
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.serving.serve import DEFAULT_SERVING, ServingFlags, run_services

GROUP = "Run"


def serve(
    service: str,
    /,
    *others: str,
    store: StoreFlags = DEFAULT_STORE,
    serving: ServingFlags = DEFAULT_SERVING,
    gateway_flags: GatewayFlags = DEFAULT_GATEWAY,
) -> None:
    """Run one service, or several. Start as many as you like: they share out the partitions.

    Parameters
    ----------
    service
        Its name, such as match or gateway.
    others
        More services to run with it.
    """
    run_services(list(dict.fromkeys([service, *others])), store, serving, gateway_flags)
