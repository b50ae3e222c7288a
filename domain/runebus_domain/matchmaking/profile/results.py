"""What a finished match does to a profile, and how that is taken back."""

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context, acting_operator
from runebus_domain.matchmaking.profile.fair_play import penalty
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.standing import checkpoint_at, shifted
from runebus_domain.matchmaking.terms import DAY_MS, Games, arenas_of, current_content, current_terms


def record(
    games: Games, profile: Profile, command: messages.RecordResult, context: Context
) -> list[Event] | Refusal:
    if (seating := profile.playing.get(command.match)) is None:
        return Refusal(Code.UNKNOWN_MATCH, f"the player isn't in {command.match}, or it is recorded already")
    game, mode = seating.terms.game, seating.terms.mode
    standing = profile.standing(game)
    trophies, checkpoint = standing.trophies, standing.checkpoint
    penalties: list[Event] = []
    has_limit = command.runes and current_terms(context.sources).ladder.daily_winnings is not None
    if mode == "ladder":
        ladder = current_terms(context.sources).ladder
        penalties = (
            penalty(profile, command.match, ladder, context.at)
            if command.left_early or command.taken_over
            else []
        )
        trophies = max(
            trophies + {"win": ladder.win, "loss": -ladder.loss}.get(command.outcome, 0), checkpoint
        )
        checkpoint = max(checkpoint, checkpoint_at(arenas_of(games.get(game), context.sources), trophies))
    return [
        messages.ResultRecorded(
            match=command.match,
            game=game,
            mode=mode,
            seats=seating.seats,
            seat=seating.seat,
            ranks=command.ranks,
            reason=command.reason,
            outcome=command.outcome,
            stake=seating.stake,
            runes=command.runes,
            loot=command.loot,
            trophies_change=trophies - standing.trophies,
            trophies=trophies,
            checkpoint=checkpoint,
            skill=shifted(standing.skill(mode), command.skill),
            version=context.version + 1,
            previous=profile.last_result,
            teams=command.teams,
            taken_over=command.taken_over,
            pot=command.pot,
            day=context.at // DAY_MS if has_limit else None,
            resets=standing.resets if mode == "ladder" else 0,
        ),
        *penalties,
    ]


def void(
    games: Games, profile: Profile, command: messages.VoidResult, context: Context
) -> list[Event] | Refusal:
    by = acting_operator(command.by, context)
    if isinstance(by, Refusal):
        return by
    if command.match in profile.voided:
        return Refusal(MatchmakingCode.NOTHING_TO_VOID, f"{command.match} is void already")
    standing = profile.standing(command.game)
    # What a match of an earlier season changed has been through that season's reset.
    taken = command.trophies if command.resets == standing.resets else 0
    trophies = max(standing.trophies - taken, 0)
    # A checkpoint that only the voided match reached goes with it.
    reached = checkpoint_at(arenas_of(games.get(command.game), context.sources), trophies)
    return [
        messages.ResultVoided(
            match=command.match,
            game=command.game,
            mode=command.mode,
            outcome=command.outcome,
            trophies_change=trophies - standing.trophies,
            trophies=trophies,
            checkpoint=reached if trophies < standing.checkpoint else max(reached, standing.checkpoint),
            skill=shifted(standing.skill(command.mode), command.skill, -1),
            by=by,
            reason=command.reason,
        )
    ]


def note_rematch(profile: Profile, command: messages.NoteRematch) -> list[Event] | Refusal:
    if command.match not in profile.recent and command.match not in profile.playing:
        return Refusal(Code.UNKNOWN_MATCH, f"{command.match} isn't one of the player's last matches")
    if command.wanted and command.player in profile.blocked:
        return Refusal(MatchmakingCode.NO_REMATCH, "the player who asks is blocked")
    noted = messages.RematchNoted(command.match, command.player, command.wanted)
    open = profile.open
    if command.declined and open and open.ticket.rematch_of == command.match and open.pairing is None:
        cause = "the rematch was declined"
        return [noted, messages.TicketClosed(open.ticket, MatchmakingCode.REMATCH_DECLINED, cause)]
    return [noted]


def decline_rematch(profile: Profile, command: messages.DeclineRematch) -> list[Event] | Refusal:
    for seating in reversed(list(profile.recent.values())):
        if seating.rematch_wanted_by and command.match in (None, seating.match):
            if profile.open and profile.open.ticket.rematch_of == seating.match:
                return Refusal(MatchmakingCode.TICKET_OPEN, "you have agreed to it; cancel that first")
            return [messages.RematchDeclined(seating.match, seating.rematch_wanted_by)]
    return Refusal(MatchmakingCode.NO_REMATCH, "nobody is asking for that rematch")


def count_deeds(profile: Profile, command: messages.CountDeeds, context: Context) -> list[Event]:
    progress: dict[str, int] = {}
    earned: list[Event] = []
    for name, achievement in current_content(context.sources).achievements.items():
        if name in command.deeds and name not in profile.earned:
            progress[name] = achievement.progress(profile.progress.get(name, 0), command.deeds[name])
            if progress[name] >= achievement.goal:
                reward = achievement.reward or None
                earned.append(messages.AchievementEarned(name, achievement.name, command.match, reward))
    return [messages.DeedsCounted(command.match, progress), *earned]
