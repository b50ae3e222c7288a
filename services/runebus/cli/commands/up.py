from runebus.cli.door import DEFAULT_DOOR, Door
from runebus.cli.services import EVERY_SERVICE
from runebus.cli.serving import DEFAULT_SERVING, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store

GROUP = "Run"


def up(
    *, store: Store = DEFAULT_STORE, serving: Serving = DEFAULT_SERVING, door: Door = DEFAULT_DOOR
) -> None:
    """Run every service. Prints a line that starts with `ready` once they are up."""
    run_services([name for name in EVERY_SERVICE if name not in serving.without], store, serving, door)
