"""Arithmetic on bundles."""

from collections import Counter
from collections.abc import Mapping

from runebus_contracts.bundles import Bundle


def amounts_in(bundle: Bundle) -> Counter[tuple[str, str]]:
    """By field and id."""
    fields = Bundle.__struct_fields__
    return Counter({(field, id): count for field in fields for id, count in getattr(bundle, field).items()})


def _bundle_of(amounts: Mapping[tuple[str, str], int]) -> Bundle:
    fields: dict[str, dict[str, int]] = {}
    for (field, id), count in sorted(amounts.items()):
        if count > 0:
            fields.setdefault(field, {})[id] = count
    return Bundle(**fields)


def plus(one: Bundle, other: Bundle) -> Bundle:
    return _bundle_of(amounts_in(one) + amounts_in(other))


def minus(one: Bundle, other: Bundle) -> Bundle:
    return _bundle_of(amounts_in(one) - amounts_in(other))


def scaled(bundle: Bundle, times: int, out_of: int = 1) -> Bundle:
    """Each amount is rounded down."""
    return _bundle_of({key: count * times // out_of for key, count in amounts_in(bundle).items()})
