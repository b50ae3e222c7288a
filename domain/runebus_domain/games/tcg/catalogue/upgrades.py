"""What stars and upgrade levels do to a card."""

from msgspec.structs import astuple, replace

from runebus_domain.games.tcg.model.cards import HOSTILE, ON_UNITS, SPELLS, Card, Effect, Move, Stats


def strengthened(card: Card, bonus: int) -> Card:
    """Its numbers raised by `bonus` percent, rounded down. Costs, chances and drawbacks stay as they are."""
    if not bonus:
        return card

    def more(value: int) -> int:
        return value * (100 + bonus) // 100 if value > 0 else value

    def stronger(effect: Effect) -> Effect:
        if effect.do not in ON_UNITS:
            return effect
        is_curse = effect.amount < 0 and effect.target in HOSTILE
        return replace(effect, amount=-more(-effect.amount) if is_curse else more(effect.amount))

    def harder(move: Move) -> Move:
        # Other cards' moves grow through their attack, which a spell or an Ash of War doesn't have.
        power = more(move.power) if card.category in (*SPELLS, "ashes") else move.power
        return replace(move, power=power, effects=tuple(map(stronger, move.effects)))

    return replace(
        card,
        hp=more(card.hp),
        fp=more(card.fp),
        stamina=more(card.stamina),
        stats=Stats(*map(more, astuple(card.stats))),
        moves=tuple(map(harder, card.moves)),
        effects=tuple(map(stronger, card.effects)),
        bonus=bonus,
    )
