"""The deployment as the running servers have it."""

from runebus.bus.job import Bus
from runebus.host.deployment import Deployment, find_deployment
from runebus.operations.processes import living_processes


async def running_deployment(bus: Bus) -> Deployment:
    """What is installed, less what the running servers leave out: a command must not bring that back."""
    installed = find_deployment()
    expected = {name for process in await living_processes(bus.redis) for name in process.expects}
    left_out = installed.services.keys() - expected if expected else ()
    return find_deployment(installed.without.union(left_out))
