"""The rules of items, offers and bundles: one inventory for each player."""

from runebus_domain.inventory.catalogue import CONTENT, Catalogue, Offer, content_fault, current_catalogue
from runebus_domain.inventory.checks import Deals, Holdings
from runebus_domain.inventory.decider import INVENTORY, inventory_decider
from runebus_domain.inventory.state import Inventory
from runebus_domain.inventory.viewer import InventoryView, games_needed, redact, view

__all__ = [
    "CONTENT",
    "INVENTORY",
    "Catalogue",
    "Deals",
    "Holdings",
    "Inventory",
    "InventoryView",
    "Offer",
    "content_fault",
    "current_catalogue",
    "games_needed",
    "inventory_decider",
    "redact",
    "view",
]
