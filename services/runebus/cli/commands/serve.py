from runebus.cli.door import DEFAULT_DOOR, Door
from runebus.cli.serving import DEFAULT_SERVING, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store

GROUP = "Run"


def serve(
    service: str,
    /,
    *others: str,
    store: Store = DEFAULT_STORE,
    serving: Serving = DEFAULT_SERVING,
    door: Door = DEFAULT_DOOR,
) -> None:
    """Run one service, or several. Start as many as you like: they share out the partitions.

    Parameters
    ----------
    service
        Its name, such as match or gateway.
    others
        More services to run with it.
    """
    run_services(list(dict.fromkeys([service, *others])), store, serving, door)
