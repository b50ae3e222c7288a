"""Every action of a deployment: its services', and the core's own."""

from typing import Any

from runebus.extension.actions import Action
from runebus.gateway.actions import accounts, content, dead_letters
from runebus.gateway.actions.export import export_action
from runebus.gateway.actions.limits import SET_LIMIT
from runebus.gateway.actions.matches import ABORT
from runebus.gateway.denial import Denied
from runebus.host.content.catalogue import Catalogue
from runebus.host.deployment import Deployment
from runebus.host.services import BrokenService
from runebus_contracts.gateway import GatewayCode


def actions_of(deployment: Deployment) -> dict[str, Action[Any]]:
    """By name, in the order of their buttons."""
    contents = Catalogue(list(deployment.services.values()))
    core: list[Action[Any]] = [
        *(accounts.SUSPEND, accounts.REINSTATE, accounts.RENAME, accounts.RESET_PASSWORD, accounts.LOG_OUT),
        *(accounts.SET_ROLE, export_action(deployment), accounts.ERASE),
        *(ABORT, dead_letters.retry_action(deployment), dead_letters.DROP),
        content.publish_action(contents, in_worker=True),
        content.rollback_action(contents, in_worker=True),
        SET_LIMIT,
    ]
    found: dict[str, Action[Any]] = {}
    for service in deployment.services.values():
        for action in service.actions:
            if any(action.name == each.name for each in core):
                raise BrokenService(service.name, f"clashes with Runebus: both have the action {action.name}")
            found[action.name] = action
    return found | {action.name: action for action in core}


def find_action(deployment: Deployment, name: str) -> Action[Any]:
    if name not in (actions := actions_of(deployment)):
        raise Denied(
            GatewayCode.NOT_FOUND, f"there is no action {name[:64]}; there are: {', '.join(actions)}"
        )
    return actions[name]
