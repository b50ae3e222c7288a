"""An operator's gifts and removals of cards, and the check of a disputed pull."""

from collections import deque
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from runebus.client import Refused
from runebus.extension import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Fields, Plan
from runebus.features.gacha.receipts import drawn_names, receipts
from runebus.features.gacha.stockrooms import stockroom_of
from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import TOKEN, whole
from runebus_contracts.players import stream_of
from runebus_domain.gacha import Album, Receipt, Stock, album_decider, check_runs, current_goods, why_unproven

PULLS_OFFERED = 100


class Cards(Fields, frozen=True):
    card: Annotated[
        str, Meta(pattern=whole(rf"(?:{TOKEN}:)?[0-9]{{1,10}}", "a card's id, or GAME:ID for another game's"))
    ]
    copies: gacha.Quantity = 1

    @property
    def game(self) -> str | None:
        return self.card.rpartition(":")[0] or None

    @property
    def id(self) -> int:
        return int(self.card.rpartition(":")[2])


class DisputedPull(Fields, frozen=True):
    order: Annotated[str, Meta(title="Pull", max_length=200)]


def card_key(game: str | None, card: int) -> str:
    return f"{game}:{card}" if game else str(card)


def _stream(context: ActionContext) -> str:
    return stream_of(context.subject, gacha.KIND)


async def _album(context: ActionContext) -> Album:
    return (await context.store.load(album_decider(stockroom_of(context.store)), _stream(context))).state


async def _stock(context: ActionContext, game: str | None) -> Stock:
    stock = await context.store.with_content(
        lambda sources: stockroom_of(context.store).current(sources, game)
    )
    if isinstance(stock, Refusal):
        raise Refused(stock)
    return stock


async def _stocks(context: ActionContext) -> list[Stock]:
    try:
        games = (await _stock(context, None)).shop.games
        return [await _stock(context, game) for game in games if game not in context.store.hidden]
    except Refused:
        return []


def _labelled(stocks: list[Stock], cards: list[tuple[Stock, int]]) -> dict[str, str]:
    labels = {
        card_key(stock.game_in_events, card): stock.name(card)
        + (f" ({stock.game})" if len(stocks) > 1 else "")
        for stock, card in cards
    }
    return dict(sorted(labels.items(), key=lambda each: each[1]))


async def _all_cards(context: ActionContext) -> dict[str, str]:
    stocks = await _stocks(context)
    return _labelled(stocks, [(stock, card) for stock in stocks for card in stock.cards])


async def _owned_cards(context: ActionContext) -> dict[str, str]:
    stocks, album = await _stocks(context), await _album(context)
    owned = [(stock, album.of(stock.game_in_events).cards.items()) for stock in stocks]
    return _labelled(stocks, [(stock, card) for stock, cards in owned for card, each in cards if each.copies])


async def _has_cards(context: ActionContext) -> bool:
    return bool(await _all_cards(context))


async def _owns_cards(context: ActionContext) -> bool:
    return bool(await _owned_cards(context))


async def _counted(context: ActionContext, cards: Cards) -> str:
    name = (await _stock(context, cards.game)).name(cards.id)
    return f"{cards.copies:,} {'copy' if cards.copies == 1 else 'copies'} of {name}"


async def _preview_grant(context: ActionContext, cards: Cards) -> Plan:
    if isinstance(card := (await _stock(context, cards.game)).card(cards.id), Refusal):
        raise Refused(card)
    return Plan(
        f"{context.subject} will get {await _counted(context, cards)}.", gives={"cards": cards.copies}
    )


async def _grant(context: ActionContext, cards: Cards) -> str:
    await context.send(
        _stream(context), gacha.GrantCards(cards.id, context.reason, cards.copies, game=cards.game)
    )
    return f"{context.subject} got {await _counted(context, cards)}."


async def _preview_revoke(context: ActionContext, cards: Cards) -> str:
    game = (await _stock(context, cards.game)).game_in_events
    owned = (await _album(context)).of(game).owned(cards.id).copies
    return (
        f"{context.subject} has {owned:,}, and will lose {await _counted(context, cards)}, even from a deck."
    )


async def _revoke(context: ActionContext, cards: Cards) -> str:
    await context.send(
        _stream(context), gacha.RevokeCards(cards.id, context.reason, cards.copies, game=cards.game)
    )
    return f"{context.subject} lost {await _counted(context, cards)}."


async def _latest_pulls(context: ActionContext) -> dict[str, str]:
    latest = deque[Receipt](maxlen=PULLS_OFFERED)
    async for receipt in receipts(context.store, stockroom_of(context.store), _stream(context)):
        latest.appendleft(receipt)
    return {each.order: f"Pull {each.number}, from {each.banner}" for each in latest}


async def _has_pulled(context: ActionContext) -> bool:
    return await context.store.latest(_stream(context), gacha.PullDelivered) is not None


async def _run_to(context: ActionContext, order: str) -> list[Receipt]:
    """The album's pulls up to this one."""
    run = []
    async for receipt in receipts(context.store, stockroom_of(context.store), _stream(context)):
        run.append(receipt)
        if receipt.order == order:
            return run
    raise RunebusError(f"{context.subject} has no delivered pull {order}")


async def _preview_verify(context: ActionContext, pull: DisputedPull) -> str:
    receipt = (await _run_to(context, pull.order))[-1]
    secret = "" if receipt.seed else " Its seed is still secret, and stays so."
    return f"Pull {receipt.number} of {context.subject} will be drawn again, and compared.{secret}"


async def _verify(context: ActionContext, pull: DisputedPull) -> Done:
    # The album comes first: a seed that is replaced meanwhile is then in the receipt.
    secret, run = (await _album(context)).secret, await _run_to(context, pull.order)
    receipt, stockroom = run[-1], stockroom_of(context.store)
    fault = why_unproven(replace(receipt, seed=receipt.seed or secret)) or check_runs(run)[-1].fault
    names = await context.store.with_content(
        lambda sources: drawn_names(
            stockroom.current(sources, receipt.game),
            current_goods(sources, stockroom.has_items),
            receipt.drawn,
        )
    )
    verdict = f"is not proven: {fault}" if fault else f"is fair: its seeds give {', '.join(names)}"
    return Done(f"Pull {receipt.number} of {context.subject} {verdict}.", {"ok": fault is None})


GRANT_CARD = Action(
    "grant_card",
    "Grant a card",
    about="player",
    fields=Cards,
    preview=_preview_grant,
    perform=_grant,
    support=True,
    choices={"card": _all_cards},
    offered=_has_cards,
)
REVOKE_CARD = Action(
    "revoke_card",
    "Take a card",
    about="player",
    fields=Cards,
    preview=_preview_revoke,
    perform=_revoke,
    support=True,
    choices={"card": _owned_cards},
    offered=_owns_cards,
)
VERIFY_PULL = Action(
    "verify_pull",
    "Verify a pull",
    about="player",
    fields=DisputedPull,
    preview=_preview_verify,
    perform=_verify,
    support=True,
    choices={"order": _latest_pulls},
    offered=_has_pulled,
    rerun=True,
)
