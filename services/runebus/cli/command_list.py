"""Finds the commands: the core's in `commands/`, and those that the installed services name."""

import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

from runebus.cli import commands
from runebus.errors import RunebusError
from runebus.host.faults import describe_fault


class NamedCommand(NamedTuple):
    name: str
    command: Any
    group: str


def core_commands() -> dict[str, str]:
    modules = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return {name.replace("_", "-"): f"{commands.__name__}.{name}:{name}" for name in modules}


def load_commands(wanted: str) -> list[NamedCommand]:
    """Only the one that is `wanted`, if there is such a command. A broken service hides no other's."""
    core = core_commands()
    if wanted in core:
        return [_load(wanted, core[wanted], "")]
    found = list(_of_services(wanted))
    return [each for each in found if each.name == wanted] or [
        *(_load(name, target, "") for name, target in core.items()),
        *found,
    ]


def load_service_commands(name: str, only: str | None = None) -> list[NamedCommand]:
    """Raises `BrokenService`."""
    from runebus.host.services import BrokenService, load_service

    targets = load_service(name).commands_by_name
    if clashes := sorted(targets.keys() & core_commands().keys()):
        raise BrokenService(name, f"clashes with Runebus: both have the command {clashes[0]}")
    try:
        return [_load(each, targets[each], name.capitalize()) for each in targets if only in (None, each)]
    except Exception as error:
        raise BrokenService(name, f"has a command that fails to load: {describe_fault(error)}") from None


def _of_services(wanted: str) -> Iterator[NamedCommand]:
    from runebus.host.services import left_out, service_names

    for only in (wanted, None):
        faults, found = [], []
        for name in service_names(left_out()):
            try:
                found += load_service_commands(name, only)
            except RunebusError as error:
                faults.append(error)
        if found or only is None:
            for fault in faults:
                print(f"runebus: {fault}", file=sys.stderr)
            yield from {each.name: each for each in found}.values()
            return


def _load(name: str, target: str, group: str) -> NamedCommand:
    """A module may name its section of `--help` in `GROUP`."""
    module = import_module(target.partition(":")[0])
    return NamedCommand(name, getattr(module, target.partition(":")[2]), getattr(module, "GROUP", group))
