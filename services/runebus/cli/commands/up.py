from runebus.cli.services import SERVICES
from runebus.cli.serving import DEFAULT_SERVING, Serving, run_services
from runebus.cli.store import DEFAULT_STORE, Store

GROUP = "Run"


def up(*, store: Store = DEFAULT_STORE, serving: Serving = DEFAULT_SERVING) -> None:
    """Run every service. Prints a line that starts with `ready` once they are up."""
    run_services(list(SERVICES), store, serving)
