"""Finds the commands: the core's in `commands/`, and those that the installed services name."""

import pkgutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from runebus.cli import commands

if TYPE_CHECKING:
    from runebus.extension.service import Service


class NamedCommand(NamedTuple):
    """`group` is its section of `--help`."""

    name: str
    command: Any
    group: str


def load_commands(wanted: str) -> list[NamedCommand]:
    """Only the command that is `wanted`, if there is one, since loading all of them is slow."""
    core = _core_targets()
    if wanted in core:
        return [_core_command(wanted, core[wanted])]
    # Imported here, so that a core command starts without the services' API.
    from runebus.host.checks import loadable_services
    from runebus.host.services import BrokenService

    services, faults = loadable_services()
    # Of two services that have the same command, the first keeps it. `up` refuses the other.
    owners = {name: service for service in reversed(services) for name in service.commands_by_name}
    if wanted in owners:
        return [_service_command(owners[wanted], wanted)]
    found = [_core_command(name, target) for name, target in core.items()]
    for name, service in sorted(owners.items()):
        try:
            found.append(_service_command(service, name))
        except BrokenService as fault:
            faults.append(fault)
    for each in faults:
        print(f"runebus: {each}", file=sys.stderr)
    return found


def check_commands(services: Iterable["Service"]) -> None:
    """Load every command and hook of these services. Raises `BrokenService` for the first that fails."""
    from runebus.host.services import load_named

    for service in services:
        for name in service.commands_by_name:
            _service_command(service, name)
        for target in service.hooks.targets:
            load_named(service.name, "hook", target)


def _core_targets() -> dict[str, str]:
    """The `module:attribute` of each core command, by its name."""
    modules = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {name.replace("_", "-"): f"{commands.__name__}.{name}:{name}" for name in modules}


def _core_command(name: str, target: str) -> NamedCommand:
    return NamedCommand(name, pkgutil.resolve_name(target), _group(target, ""))


def _service_command(service: "Service", name: str) -> NamedCommand:
    from runebus.host.services import BrokenService, load_named

    if name in _core_targets() or name == "help":
        raise BrokenService(service.name, f"clashes with Runebus: both have the command {name}")
    target = service.commands_by_name[name]
    if not callable(command := load_named(service.name, "command", target)):
        raise BrokenService(service.name, f"has a command at {target} that is neither a function nor an App")
    return NamedCommand(name, command, _group(target, service.name.capitalize()))


def _group(target: str, default: str) -> str:
    """A command's module may name its section of `--help` in `GROUP`."""
    return getattr(sys.modules.get(target.partition(":")[0]), "GROUP", default)
