"""How hard a blow lands, in whole numbers."""

from runebus_domain.games.tcg.model.cards import Move, Stats
from runebus_domain.games.tcg.model.content import Rules

# A player has no defence.
PLAYER = Stats()


def damage(move: Move, attacker: Stats, defender: Stats, rules: Rules, *, blocked: bool = False) -> int:
    """A² / (A + D), less negation and guard, and more if heavy. It is rounded once, and is at least 1."""
    strength = max((attacker.magic if move.kind == "magic" else attacker.attack) * move.power // 100, 1)
    weight = rules.heavy_percent if move.kind == "heavy" else 100
    unnegated = 100 - min(defender.negation, rules.max_negation)
    unguarded = 100 - min(defender.guard, rules.max_guard) if blocked else 100
    return _rounded(strength**2 * weight * unnegated * unguarded, (strength + defender.defence) * 100**3)


def scaled_to_stake(amount: int, stake: int, rules: Rules) -> int:
    return _rounded(amount * stake, rules.base_stake)


def _rounded(numerator: int, denominator: int) -> int:
    return max((2 * numerator + denominator) // (2 * denominator), 1)
