"""Finds the installed services, through the entry point group `runebus.services`."""

import os
from collections.abc import Collection, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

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
    """Runebus's own come first, so that in a clash it is the other service that is refused."""
    found = service_entry_points()
    names = (name for name in found if name not in without)
    return sorted(names, key=lambda name: not found[name][0].module.startswith("runebus."))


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


def adapted(service: Service, names: Collection[str]) -> Service:
    """The service as it runs among the services of these names."""
    try:
        result = service if service.adapt is None else service.adapt(names)
    except Exception as error:
        raise BrokenService(service.name, f"failed in `adapt`: {describe_fault(error)}") from None
    if not isinstance(result, Service) or result.name != service.name:
        raise BrokenService(service.name, "needs `adapt` to return a Service of the same name")
    return result


def load_named(service: str, what: str, target: str) -> Any:
    """What a service names as `module:attribute`. `what` is for the error, as in "command"."""
    try:
        return resolve_name(target)
    except Exception as error:
        cause = f"has a {what} that fails to load from {target}: {describe_fault(error)}"
        raise BrokenService(service, cause) from None
