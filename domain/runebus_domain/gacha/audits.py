"""The audit of what comes and goes without a payment: unopened packs, and the items that pulls give."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct, field

from runebus_contracts import gacha, inventory
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change


class UnopenedPacks:
    """A cause gives a banner's packs once, and a pull that costs nothing uses up packs that were there."""

    kinds = (gacha.KIND,)

    def __init__(self) -> None:
        self._held = Counter[tuple[str, str]]()
        self._not_taken_back = Counter[tuple[str, str, str]]()
        self._moves: set[tuple[str, str, str, str]] = set()
        self._faults: list[tuple[str, str]] = []
        self._opened = 0

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            if fault := self._count(stream, event):
                self._faults.append((f"{stream}@{change.version}", fault))

    def _count(self, stream: str, event: object) -> str | None:
        match event:
            case gacha.PacksGranted(banner, packs, cause):
                self._held[stream, banner] += packs
                self._not_taken_back[stream, banner, cause] += packs
                return self._once(stream, banner, cause, "gave")
            case gacha.PacksRevoked(banner, packs, shortfall, cause):
                fault, again = (
                    self._take(stream, banner, packs),
                    self._once(stream, banner, cause, "took back"),
                )
                # A partial refund takes back only a share, and another may follow.
                self._not_taken_back[stream, banner, cause] -= packs + shortfall
                return fault or (again if self._not_taken_back[stream, banner, cause] < 0 else None)
            case gacha.PullRequested(unopened=str(banner), packs=packs, price=price):
                self._opened += packs
                charged = f"unopened packs were charged {price:,}" if price else None
                return self._take(stream, banner, packs) or charged
            case gacha.PullRequested(price=0):
                return "the pull cost nothing, and used up no unopened pack"
        return None

    def _once(self, stream: str, banner: str, cause: str, verb: str) -> str | None:
        if (move := (stream, banner, cause, verb)) in self._moves:
            return f"{cause} {verb} packs of {banner} a second time"
        self._moves.add(move)
        return None

    def _take(self, stream: str, banner: str, packs: int) -> str | None:
        held = self._held[stream, banner]
        self._held[stream, banner] = max(held - packs, 0)
        return f"it takes {packs:,} of {banner}'s packs, and the album had {held:,}" if packs > held else None

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        return iter(self._faults)

    def figures(self) -> dict[str, int]:
        return {"packs_unopened": self._held.total(), "packs_opened": self._opened}


class _Haul(Struct):
    drawn: Counter[str] = field(default_factory=Counter)
    given: Counter[str] = field(default_factory=Counter)
    last_step: int = 0


class DrawnItems:
    """The player's inventory got the items of each pull, once, and nothing else in a pull's name."""

    kinds = (gacha.KIND, inventory.KIND)

    def __init__(self) -> None:
        self._hauls: defaultdict[tuple[str, str], _Haul] = defaultdict(_Haul)

    def see(self, stream: str, change: Change) -> None:
        def haul(order: str) -> _Haul:
            found = self._hauls[owner_of(stream), order]
            found.last_step = max(found.last_step, change.at)
            return found

        for event in change.events:
            match event:
                case gacha.PullDelivered(order=order, items=items):
                    for each in items:
                        haul(order).drawn[each.item] += each.count
                case inventory.BundleGiven(bundle, cause) if cause.startswith(f"{gacha.KIND}."):
                    haul(cause.partition("#")[0]).given.update(bundle.items)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for (player, order), haul in self._hauls.items():
            if haul.last_step < settled_before and haul.drawn != haul.given:
                yield order, f"it drew {_listed(haul.drawn)}, and {player} was given {_listed(haul.given)}"

    def figures(self) -> dict[str, int]:
        hauls = self._hauls.values()
        return {
            "items_drawn": sum(haul.drawn.total() for haul in hauls),
            "drawn_items_owed": sum((haul.drawn - haul.given).total() for haul in hauls),
        }


def _listed(items: Counter[str]) -> str:
    return ", ".join(f"{count:,} {item}" for item, count in sorted(items.items())) or "no item"
