from runebus.cli.door import DEFAULT_DOOR, Door
from runebus.cli.serving import DEFAULT_SERVING, EVERY_SERVICE, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store
from runebus.errors import RunebusError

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
    names = list(dict.fromkeys([service, *others]))
    if unknown := [name for name in names if name not in EVERY_SERVICE]:
        raise RunebusError(f"no service is called {unknown[0]!r}; there are: {', '.join(EVERY_SERVICE)}")
    run_services(names, store, serving, door)
