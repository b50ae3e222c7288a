"""A bundle of currencies, items and packs, and the one way to give one to a player and to take it back.

The bus applies a command once for each stream, actor and id, for ever. `give` and `take_back` therefore send
as one actor, under an id that is made from the cause, and the inventory needn't remember any cause itself.
"""

import hashlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Protocol, TypeVar

from msgspec import Meta, Struct

from runebus_contracts.envelope import SendCommand
from runebus_contracts.ids import CommandId, Token
from runebus_contracts.ledger import MINT, RUNES, RUNES_NAME, Account, Amount
from runebus_contracts.messages import Command
from runebus_contracts.players import OperatorName, Reason, stream_of

C = TypeVar("C")

KIND = "inventory"
ACTOR = "service.bundles"
# The name of the content that has the banners, which a deployment without the gacha lacks.
BANNERS = "shop"
# Its packs are the standard banner's, whatever a shop calls that, so the bundled offers fit every shop.
STANDARD = "standard"

MAX_ENTRIES = 32
MAX_COUNT = 10**6
MAX_PACKS = 1_000

Count = Annotated[int, Meta(ge=1, le=MAX_COUNT)]
Packs = Annotated[int, Meta(ge=1, le=MAX_PACKS)]

# For each field of a bundle: the content that defines its ids, that content's field, and what one is called.
_DEFINED_IN = {
    "currencies": ("ledger", "currencies", "currency"),
    "items": ("inventory", "items", "item"),
    "packs": (BANNERS, "banners", "banner"),
}
_RUNES = {RUNES: RUNES_NAME}


class Bundle(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`packs` are unopened, and by banner. An empty bundle is false."""

    currencies: Annotated[dict[Token, Amount], Meta(max_length=MAX_ENTRIES)] = {}
    items: Annotated[dict[Token, Count], Meta(max_length=MAX_ENTRIES)] = {}
    packs: Annotated[dict[Token, Packs], Meta(max_length=MAX_ENTRIES)] = {}

    def __bool__(self) -> bool:
        return bool(self.currencies or self.items or self.packs)


class GiveBundle(Command, frozen=True, omit_defaults=True):
    """Build it with `give`. `account` pays the currencies."""

    bundle: Bundle
    cause: CommandId
    purpose: Token
    account: Account = MINT
    by: OperatorName | None = None
    reason: Reason | None = None


class TakeBackBundle(Command, frozen=True, omit_defaults=True):
    """Build it with `take_back`. `account` gets the currencies."""

    bundle: Bundle
    cause: CommandId
    purpose: Token
    account: Account = MINT
    by: OperatorName | None = None
    reason: Reason | None = None


def give(
    player: str,
    bundle: Bundle,
    cause: str,
    purpose: str,
    *,
    account: str = MINT,
    by: str | None = None,
    reason: str | None = None,
) -> SendCommand:
    """Give the player a bundle, once for this cause, whoever sends this and however often.

    Begin the cause with a word or a stream of your own, as in `quest:daily_win:20454`. To send it outside a
    reactor, pass on its `id` and its `actor`.
    """
    command = GiveBundle(bundle, cause, purpose, account, by, reason)
    return SendCommand(stream_of(player, KIND), command, _command_id("give", player, cause), ACTOR)


def take_back(
    player: str,
    bundle: Bundle,
    cause: str,
    purpose: str = "refund",
    *,
    part: int | None = None,
    account: str = MINT,
    by: str | None = None,
    reason: str | None = None,
) -> SendCommand:
    """Take what is left of the bundle that `cause` gave, and record the shortfall. It too happens once.

    Send it only after the `give`, with the same bundle, cause and account. To take it back in several parts,
    give each a number of its own, and a share of the bundle.
    """
    command = TakeBackBundle(bundle, cause, purpose, account, by, reason)
    id = _command_id("take" if part is None else f"take.{part}", player, cause)
    return SendCommand(stream_of(player, KIND), command, id, ACTOR)


def _command_id(verb: str, player: str, cause: str) -> str:
    # A cause may be as long as an id may, and the store keeps this id for ever.
    digest = hashlib.blake2b(f"{player} {cause}".encode(), digest_size=16)
    return f"{verb}:{digest.hexdigest()}"


class Names(Struct, frozen=True):
    """What players call each currency, item and banner, by id."""

    currencies: dict[str, str] = {}
    items: dict[str, str] = {}
    packs: dict[str, str] = {}


class _Named(Struct, frozen=True):
    name: str = ""


class _ShopSettings(Struct, frozen=True):
    standard: str = ""


class _Defined(Struct, frozen=True):
    """As much of another service's content as names need."""

    currencies: dict[str, _Named] = {}
    items: dict[str, _Named] = {}
    banners: dict[str, _Named] = {}
    settings: _ShopSettings = _ShopSettings()


class _Sources(Protocol):
    def current_content(self, name: str) -> str: ...

    def content(self, digest: str, shape: type[C]) -> C: ...


class _Store(Protocol):
    def has_content(self, name: str) -> bool: ...

    async def with_content(self, read: Callable[[Any], C]) -> C: ...


def names_in(content: Mapping[str, Any]) -> Names:
    """From content by name, as `check_content` gets it."""
    found = {
        field: {id: each.name or id for id, each in getattr(content.get(name), table, {}).items()}
        for field, (name, table, _) in _DEFINED_IN.items()
    }
    if packs := found["packs"]:
        packs.setdefault(STANDARD, packs[content[BANNERS].settings.standard])
    return Names(_RUNES | found["currencies"], found["items"], found["packs"])


def current_names(sources: _Sources, *, has_packs: bool) -> Names:
    """From the content in force. `has_packs` is whether the deployment has the gacha."""
    wanted = [name for field, (name, _, _) in _DEFINED_IN.items() if has_packs or field != "packs"]
    return names_in({name: sources.content(sources.current_content(name), _Defined) for name in wanted})


async def names_in_force(store: _Store) -> Names:
    has_packs = store.has_content(BANNERS)
    return await store.with_content(lambda sources: current_names(sources, has_packs=has_packs))


def why_not_given(bundle: Bundle, names: Names) -> str | None:
    """What is wrong with a bundle that an operator asks for."""
    for field, (_, _, word) in _DEFINED_IN.items():
        known = getattr(names, field)
        for id in getattr(bundle, field):
            if id not in known:
                return f"no {word} is called {id!r}; there are: {', '.join(known) or 'none'}"
    return None if bundle else "the bundle is empty: name an item, a currency or a banner"


def fault(bundle: Bundle, content: Mapping[str, Any], file: str, key: str) -> str | None:
    """What is wrong with the bundle at `key` of a content file, if it names something that doesn't exist.

    Items and packs aren't checked in a deployment that leaves their service out.
    """
    names = names_in(content)
    for field, (name, _, word) in _DEFINED_IN.items():
        known = getattr(names, field)
        for id in getattr(bundle, field):
            if name in content and id not in known:
                others = f"there are {', '.join(known)}" if known else "there are none"
                return f"{file}: {key}.{field}.{id}: no {word} has this id; {others}"
    return None


def in_words(bundle: Bundle, names: Names) -> str:
    """Such as `500 runes, Crimson Back and 2 Limgrave packs`."""
    parts = [
        "1 rune" if (id, amount) == (RUNES, 1) else f"{amount:,} {_currency(id, names)}"
        for id, amount in bundle.currencies.items()
    ]
    parts += [
        names.items.get(id, id) + ("" if count == 1 else f" \N{MULTIPLICATION SIGN}{count:,}")
        for id, count in bundle.items.items()
    ]
    parts += [
        f"{count:,} {names.packs.get(id, id)} pack{'' if count == 1 else 's'}"
        for id, count in bundle.packs.items()
    ]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:]))) or "nothing"


def _currency(id: str, names: Names) -> str:
    name = names.currencies.get(id, id)
    return name.lower() if name == _RUNES.get(id) else name
