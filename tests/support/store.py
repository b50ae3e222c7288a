from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment


def store_on(redis):
    """The `Store` that a service's own code would get."""
    return find_deployment().store(Bus("", redis, BusSettings()))
