from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import (
    GAMES,
    OWNER,
    Aggregate,
    Reactor,
    RunebusError,
    SeenBy,
    Service,
    Sources,
    ViewContext,
    is_in_use,
)
from runebus.features.inventory import tables
from runebus.features.inventory.actions import ACTIONS
from runebus.features.inventory.stats import OFFERS
from runebus_contracts import gacha, ledger
from runebus_contracts import inventory as messages
from runebus_domain import inventory as rules
from runebus_domain.inventory import reactions

COMMANDS = ("inventory", "offers")


def _check_content(content: Mapping[str, Any]) -> None:
    if fault := rules.content_fault(content):
        raise RunebusError(f"{messages.SERVICE}: {fault}")


def _view(has_packs: bool, inventory: rules.Inventory, context: ViewContext) -> rules.InventoryView:
    catalogue = rules.current_catalogue(context.sources)
    return rules.view(inventory, catalogue, context.now, GAMES, context.hidden, has_packs=has_packs)


def _only_game(inventory: rules.Inventory, command: messages.BuyOffer, sources: Sources) -> str | None:
    catalogue = rules.current_catalogue(sources)
    offer = catalogue.offers.get(command.offer)
    needs = rules.games_needed(offer, catalogue, GAMES) if offer else []
    return next((min(games) for games in needs if len(games) == 1), None)


def inventory_service(*, has_packs: bool = True) -> Service:
    # It has a place of its own in the log, so packs that are owed while the gacha is left out wait for it.
    packs = Reactor(messages.KIND, reactions.to_album, events=reactions.FOR_ALBUM, name="inventory_packs")
    return Service(
        messages.SERVICE,
        requires=[ledger.SERVICE],
        aggregates=[
            Aggregate(
                rules.inventory_decider(has_packs=has_packs),
                players=SeenBy(OWNER, partial(_view, has_packs), rules.redact, support=True),
                analysts=tables.SHOWN,
                needs_game={messages.BuyOffer: _only_game},
            )
        ],
        reactors=[
            Reactor(messages.KIND, reactions.to_wallet, events=reactions.FOR_WALLET),
            Reactor(ledger.KIND, reactions.from_wallet, events=reactions.FROM_WALLET),
            *([packs] if has_packs else []),
        ],
        content={messages.SERVICE: rules.CONTENT},
        check_content=_check_content,
        moves_money=partial(is_in_use, messages.SERVICE),
        has_pages=lambda offered, services: is_in_use(messages.SERVICE, offered),
        checks=[partial(rules.Deals, has_packs=has_packs), rules.Holdings],
        actions=ACTIONS,
        tables=tables.TABLES,
        stats=[OFFERS],
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        commands={name: f"{__package__}.commands.{name}:{name}" for name in COMMANDS},
        adapt=lambda names: inventory_service(has_packs=gacha.SERVICE in names),
    )


SERVICE = inventory_service()
