from runebus.cli.door import DEFAULT_DOOR, Door
from runebus.cli.serving import DEFAULT_SERVING, EVERY_SERVICE, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store

GROUP = "Run"


def up(
    *, store: Store = DEFAULT_STORE, serving: Serving = DEFAULT_SERVING, door: Door = DEFAULT_DOOR
) -> None:
    """Run every service. Prints a line that starts with `ready` once they are up."""
    run_services(EVERY_SERVICE, store, serving, door)
