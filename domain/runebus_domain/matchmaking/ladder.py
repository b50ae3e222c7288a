"""A ladder's rules as they stand for one player today, to be read before queueing."""

from msgspec import Struct

from runebus_contracts.errors import Refusal
from runebus_domain.kernel import AnyGame, Context
from runebus_domain.matchmaking.profile.fair_play import stake_limit, why_off_ladder, why_too_poor
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.profile.winnings import why_won_enough, winnings_left
from runebus_domain.matchmaking.terms import DAY_MS, current_terms, game_content
from runebus_domain.matchmaking.time_controls import why_too_many


class StakeRules(Struct, frozen=True):
    """A newcomer stakes at most `limit`, for `limited_matches` more. `loot_left` is today's.

    So is `winnings_left`, the runes that may still be won from other players, if that has a limit.
    """

    least: int
    cap_percent: int
    limit: int | None
    limited_matches: int
    available: int
    loot_left: int
    winnings_left: int | None


class LadderRules(Struct, frozen=True):
    """`met` counts the player's meetings until `day_ends`. `refusal` is why they can't join, decks apart."""

    win: int
    loss: int
    min_turns: int
    daily_meetings: int
    met: dict[str, int]
    day_ends: int
    stakes: StakeRules | None
    refusal: Refusal | None


def ladder_rules(
    game: AnyGame, profile: Profile, available: int, loot_left: int, context: Context
) -> LadderRules:
    terms, day = current_terms(context.sources).ladder, context.at // DAY_MS
    playing = (each.terms for each in profile.playing.values())
    refusal, stakes = why_too_many(playing) or why_off_ladder(game, profile, context.at), None
    if game.stakes is not None:
        content = game_content(game, context.sources)
        least, limit = game.stakes.minimum(content), stake_limit(profile, terms)
        stakes = StakeRules(
            least,
            game.stakes.cap_percent(content),
            limit and max(limit, least),
            max(terms.newcomer_matches - profile.staked_matches, 0),
            available,
            loot_left,
            winnings_left(profile, terms, context.at),
        )
        to_win = least * (max(game.min_seats, 2) - 1)
        refusal = refusal or why_too_poor(available, least) or why_won_enough(stakes.winnings_left, to_win)
    met, day_ends = dict(profile.met_on(day)), (day + 1) * DAY_MS
    return LadderRules(
        terms.win, terms.loss, terms.min_turns, terms.daily_meetings, met, day_ends, stakes, refusal
    )
