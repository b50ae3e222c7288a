"""Finds the installed services, through the entry point group `runebus.services`."""

import os
from collections.abc import Collection, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.host.faults import describe_fault

GROUP = "runebus.services"


class BrokenService(RunebusError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"the service {name} {cause}. Mend or uninstall it, or give --without {name}")


def left_out() -> frozenset[str]:
    """RUNEBUS_WITHOUT holds for every command, and not only for those that have --without."""
    return frozenset(os.environ.get("RUNEBUS_WITHOUT", "").replace(",", " ").split())


@cache
def service_entry_points() -> Mapping[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        found.setdefault(entry.name, []).append(entry)
    return found


def service_names(without: Collection[str]) -> list[str]:
    return [name for name in service_entry_points() if name not in without]


@cache
def load_service(name: str) -> Service:
    entry, *others = service_entry_points()[name]
    if others:
        raise BrokenService(name, f"is installed twice, as {entry.value} and as {others[0].value}")
    try:
        service = entry.load()
    except Exception as error:
        raise BrokenService(name, f"failed to load from {entry.value}: {describe_fault(error)}") from None
    if not isinstance(service, Service):
        raise BrokenService(name, f"is a {type(service).__name__} at {entry.value}, and not a Service")
    if service.name != name:
        raise BrokenService(name, f"calls itself {service.name!r}; its entry point must have the same name")
    return service
