from runebus.cli.services import SERVICES
from runebus.cli.serving import DEFAULT_SERVING, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store
from runebus.errors import RunebusError

GROUP = "Run"


def serve(service: str, /, *, store: Store = DEFAULT_STORE, serving: Serving = DEFAULT_SERVING) -> None:
    """Run one service. Start as many as you like: they share out the partitions.

    Parameters
    ----------
    service
        Its name, such as match.
    """
    if service not in SERVICES:
        raise RunebusError(f"no service is called {service!r}; there are: {', '.join(SERVICES)}")
    run_services([service], store, serving)
