from runebus.cli.door import DEFAULT_DOOR, Door
from runebus.cli.serving import DEFAULT_SERVING, EVERY_SERVICE, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store
from runebus.errors import RunebusError

GROUP = "Run"


def serve(
    service: str,
    /,
    *,
    store: Store = DEFAULT_STORE,
    serving: Serving = DEFAULT_SERVING,
    door: Door = DEFAULT_DOOR,
) -> None:
    """Run one service. Start as many as you like: they share out the partitions.

    Parameters
    ----------
    service
        Its name, such as match or gateway.
    """
    if service not in EVERY_SERVICE:
        raise RunebusError(f"no service is called {service!r}; there are: {', '.join(EVERY_SERVICE)}")
    run_services([service], store, serving, door)
