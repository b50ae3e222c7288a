"""The payments' content: `products.toml`, with a table for each product."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from runebus_contracts import bundles
from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import Token
from runebus_contracts.inventory import Description, Name
from runebus_contracts.payments import SERVICE
from runebus_domain.kernel import ContentFolder, Sources

MAX_PRODUCTS = 1_000
FILE = "products.toml"


class Product(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    bundle: Bundle
    description: Description = ""


class Products(Struct, frozen=True, forbid_unknown_fields=True):
    products: Annotated[dict[Token, Product], Meta(max_length=MAX_PRODUCTS)]


CONTENT = ContentFolder(Products, Path(__file__).parent / "content")


def current_products(sources: Sources) -> dict[str, Product]:
    return sources.content(sources.current_content(SERVICE), Products).products


def content_fault(content: Mapping[str, Any]) -> str | None:
    """The first product that gives nothing, or something that the other services' content lacks."""
    if not content[SERVICE].products:
        # Published, a failed export would have every payment refused.
        return f"{FILE}: it has no products; to sell nothing, leave the service out with --without {SERVICE}"
    for id, product in content[SERVICE].products.items():
        if not product.bundle:
            return f"{FILE}: {id}.bundle: it is empty; expected currencies, items or packs"
        if fault := bundles.fault(product.bundle, content, FILE, f"{id}.bundle"):
            return fault
    return None
