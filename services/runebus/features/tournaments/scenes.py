"""Tournaments' part in the simulator: a small one of any format, with all that can befall it."""

from typing import Any

from runebus.testing import Scene, Scenes, Script, play_match
from runebus_contracts import bundles, ledger
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import tournaments as messages
from runebus_contracts.messages import Event
from runebus_domain.tournaments.state import Tournament

# How often a script looks for matches to play before it leaves the rest to their timers.
MOST_LOOKS = 12


def _terms(scene: Scene) -> messages.TournamentTerms:
    random = scene.random
    format: messages.Format = random.choice(["swiss", "knockout", "round-robin"])
    currencies = sorted(ledger.currency_names(scene.content(ledger.SERVICE, ledger.Currencies)))
    fee, is_timed = random.choice([0, 7, 100, 6_000]), scene.happens(0.6)
    recurs = is_timed and scene.happens(0.2)
    has_prize = bundles.KIND in scene.kinds and scene.happens(0.5)
    return messages.TournamentTerms(
        game=random.choice(sorted(scene.games)),
        format=format,
        rounds=2 if format == "swiss" else None,
        starts_at=scene.now + 2_000 if is_timed else None,
        check_in_seconds=int(is_timed and scene.happens(0.4)),
        break_seconds=random.randrange(2),
        every_seconds=60 if recurs else None,
        editions=2 if recurs else None,
        max_entrants=random.randint(2, 3 if format == "round-robin" else 4),
        bots=random.randrange(2),
        bot="random",
        fee=fee,
        currency=random.choice(currencies),
        shares=(70, 30) if fee else (100,),
        rake=10 if fee else 0,
        prizes=(bundles.Bundle({ledger.RUNES: 50}),) if has_prize else (),
        turn_seconds=5,
    )


def _hold_a_tournament(scene: Scene) -> Script:
    if not scene.games:
        return
    stream, terms = scene.new_stream(messages.KIND), _terms(scene)
    if not (yield scene.send(stream, messages.CreateTournament(terms), actor=scene.operator)).ok:
        return
    players = scene.pick_players(min(scene.random.randint(2, 4), len(scene.players)))
    for player in players:
        yield scene.send(stream, messages.JoinTournament(), actor=player)
        if scene.happens(0.1):
            yield scene.send(stream, messages.WithdrawEntry(), actor=player)
    if terms.check_in_seconds:
        yield from scene.until(lambda: scene.state(stream).progress.status != "registering")
        for player in (each for each in players if scene.happens(0.85)):
            yield scene.send(stream, messages.CheckIn(), actor=player)
    if terms.starts_at is None:
        yield scene.wait(0, 0.6)
        started = yield scene.send(stream, messages.StartTournament(), actor=scene.operator)
        if started.error and started.error.code == messages.TournamentCode.TOO_FEW_ENTRANTS:
            yield scene.send(stream, messages.CancelTournament("a test"), actor=scene.operator)
    yield from _play(scene, stream, players)


def _play(scene: Scene, stream: str, players: list[str]) -> Script:
    played: list[str] = []
    for _ in range(MOST_LOOKS):
        yield from scene.until(lambda: bool(scene.state(stream).is_over or _new(scene.state(stream), played)))
        if scene.state(stream).is_over:
            return
        for match, seated in _new(scene.state(stream), played).items():
            played.append(match)
            yield from play_match(scene, match, [each for each in seated if each in players])
        if scene.happens(0.1):
            yield scene.send(stream, messages.WithdrawEntry(), actor=scene.random.choice(players))
        if played and scene.happens(0.15) and (pairing := pairings.pairing_of(scene.random.choice(played))):
            yield scene.wait(0, 0.5)
            yield scene.send(pairing, pairings.VoidMatch("a test"), actor=scene.operator)
        if scene.happens(0.08):
            yield scene.wait(0, 0.5)
            yield scene.send(stream, messages.CancelTournament("a test"), actor=scene.operator)


def _new(state: Tournament, played: list[str]) -> dict[str, tuple[str, ...]]:
    boards = state.boards(len(state.rounds)) if state.rounds else []
    return {each.match: each.players for each in boards if each.match and each.match not in played}


def _unfinished(stream: str, state: Any) -> str | None:
    return "hasn't ended" if state is not None and (not state.is_over or state.paying) else None


def _variant(event: Event, state: Any) -> str:
    match event:
        case messages.BoardDecided():
            return event.outcome
        case messages.EntrantLeft() | messages.BoardReplayed():
            return event.why
        case messages.TournamentFinished():
            return str(state.terms.format)
    return ""


SCENES = Scenes(
    {_hold_a_tournament: 1}, unfinished=_unfinished, open_figures=["tournaments_open"], variant=_variant
)
