"""Matchmaking's part in the simulator: each way into a match, and what can follow its end."""

from collections.abc import Sequence
from typing import Any

from runebus.extension import events_in
from runebus.testing import Scene, Scenes, Script, play_match
from runebus_contracts import gacha, ledger, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import matchmaking_parties as parties
from runebus_contracts.match import TimeBank
from runebus_contracts.matchmaking_lobbies import QUEUE
from runebus_contracts.matchmaking_starts import StartMatch, pairing_for
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import stream_of
from runebus_contracts.pots import Pot
from runebus_domain.matchmaking.pairing.arranging import start_of
from runebus_domain.matchmaking.terms import NAME, MatchmakingContent


def _duel_for_stakes(scene: Scene) -> Script:
    if not (games := [name for name in sorted(scene.games) if scene.games[name].stakes]):
        return
    game = scene.random.choice(games)
    players = _table(scene, game)
    for player in players:
        profile = stream_of(player, matchmaking.KIND)
        yield scene.send(profile, matchmaking.ConfirmAccount(), actor=scene.operator)
        if gacha.KIND in scene.kinds and scene.happens(0.95):
            yield scene.send(stream_of(player, gacha.KIND), gacha.TakeStarterPack(), actor=player)
    for player in players:
        bid = scene.random.randint(500, 6_000)
        join = matchmaking.JoinQueue(game, "ladder", bid=bid, max_stake=bid + scene.random.randint(0, 2_000))
        scene.start(_seek(scene, player, join))
    if scene.happens(0.25):
        yield scene.wait(0.18, 0.42)
        yield from _spend(scene, players[0])


def _play_for_a_pot(scene: Scene) -> Script:
    """In a queue or by invitation, wherever the content has a pot. A player may be short of the fee."""
    pots = scene.content(NAME, MatchmakingContent).pots
    if not (
        offers := [
            (game, *each) for game in sorted(pots) if game in scene.games for each in pots[game].items()
        ]
    ):
        return
    game, mode, pot = scene.random.choice(offers)
    host, *guests = players = _table(scene, game)
    for player in players:
        yield scene.send(
            stream_of(player, matchmaking.KIND), matchmaking.ConfirmAccount(), actor=scene.operator
        )
    if mode == "private":
        scene.start(_seek(scene, host, matchmaking.Invite(game, fee=pot.price), guests))
    else:
        for player in players:
            scene.start(_seek(scene, player, matchmaking.JoinQueue(game, mode, fee=pot.price)))
    if scene.happens(0.25):
        yield scene.wait(0, 0.42)
        everything = ledger.CorrectRunes(
            "debit", ledger.MAX_AMOUNT, "a test", partial=True, currency=pot.currency
        )
        yield scene.send(stream_of(host, ledger.KIND), everything, actor=scene.operator)


def _any_pot(scene: Scene) -> Pot:
    currency = scene.random.choice(
        list(ledger.currency_names(scene.content(ledger.SERVICE, ledger.Currencies)))
    )
    shares = scene.random.choice([(100,), (70, 30), (50, 30, 20)])
    return Pot(scene.random.choice([1, 33, 101, 6_000]), currency, shares, scene.random.choice([0, 5, 50]))


def _queue(scene: Scene) -> Script:
    game, is_casual = _any_game(scene), scene.happens(0.6)
    # Without a bot of its own a game would be filled with `search`, one move of which outlasts a whole run.
    bots = scene.happens(0.3) and bool(scene.games[game].bots)
    join = matchmaking.JoinQueue(game, "casual" if is_casual else "ladder", bots=bots)
    for player in _table(scene, game):
        scene.start(_seek(scene, player, join))
        yield scene.wait(0, 0.5)


def _invite(scene: Scene) -> Script:
    game = _any_game(scene)
    host, *guests = _table(scene, game)
    bank = TimeBank(4, 1) if scene.happens(0.5) else None
    if scene.happens(0.5):
        yield from _seek(scene, host, matchmaking.Invite(game, bank=bank), guests)
    else:
        yield from _invite_and_leave(scene, host, matchmaking.Invite(game, bank=bank, wait=False), guests)
    if scene.state(profile := stream_of(host, matchmaking.KIND)).invitation:
        yield scene.send(profile, matchmaking.WithdrawInvitation(), actor=host)


def _invite_and_leave(scene: Scene, host: str, invite: Command, guests: Sequence[str]) -> Script:
    """The guests come first, and the host may come back to them."""
    record = yield scene.send(stream_of(host, matchmaking.KIND), invite, actor=host)
    for made in events_in(record, matchmaking.InvitationMade):
        for guest in guests:
            scene.start(_seek(scene, guest, matchmaking.AcceptInvitation(made.code)))
        yield scene.wait(0.1, 1)
        if scene.happens(0.7):
            yield from _seek(scene, host, matchmaking.AcceptInvitation(made.code))


def _party(scene: Scene) -> Script:
    """Two friends queue together, against the others or bots. Without a game with teams they are refused."""
    leader, friend, *others = scene.pick_players(len(scene.players))
    game = scene.random.choice(
        [name for name in sorted(scene.games) if scene.games[name].teams] or [_any_game(scene)]
    )
    profiles = [stream_of(player, matchmaking.KIND) for player in (leader, friend)]
    yield scene.send(profiles[0], matchmaking.CreateParty(), actor=leader)
    yield from scene.until(lambda: getattr(scene.state(profiles[0]).party, "joined", True))
    if (party := scene.state(profiles[0]).party) is None:
        return
    yield scene.send(profiles[1], matchmaking.JoinParty(party.code), actor=friend)
    yield from scene.until(lambda: getattr(scene.state(profiles[1]).party, "joined", True))
    for player in (leader, friend, *others):
        yield scene.send(
            stream_of(player, matchmaking.KIND), matchmaking.ConfirmAccount(), actor=scene.operator
        )
    is_ladder = scene.happens(0.5)
    for player in (leader, friend, *others[: 2 if is_ladder else scene.random.randrange(3)]):
        join = matchmaking.JoinQueue(game, "ladder" if is_ladder else "casual", party=player not in others)
        scene.start(_seek(scene, player, join))
        yield scene.wait(0.1, 0.5)
    if scene.happens(0.15):
        yield scene.send(party.party, parties.RemoveMember(friend), actor=leader)
    elif scene.happens(0.2):
        yield scene.send(profiles[0], matchmaking.LeaveParty(), actor=leader)


def _start_by_server(scene: Scene) -> Script:
    """A server names the seats. A stake or a fee may be too much for a player. Some may be bots'."""
    game = _any_game(scene)
    stake = scene.random.randint(500, 12_000) if scene.games[game].stakes and scene.happens(0.7) else 0
    pot = _any_pot(scene) if not stake and scene.happens(0.5) else None
    is_free = not (stake or pot)
    seats = tuple("bot.random" if is_free and scene.happens(0.25) else each for each in _table(scene, game))
    start = StartMatch(game, seats, rated=scene.happens(0.5), stake=stake, pot=pot)
    pairing = pairing_for(start, scene.operator, str(scene.random.getrandbits(64)))
    if (yield scene.send(pairing, start, actor=scene.operator)).error is not None:
        return
    yield from scene.until(lambda: start_of(pairing, scene.state(pairing)) is not None)
    started, players = (
        start_of(pairing, scene.state(pairing)),
        [each for each in seats if each in scene.players],
    )
    if started is not None and started.match is not None and players:
        yield from _play(scene, started.match, players)


def _table(scene: Scene, game: str) -> list[str]:
    return scene.pick_players(min(max(scene.games[game].min_seats, 2), len(scene.players)))


def _play_a_bot(scene: Scene) -> Script:
    yield from _seek(
        scene, scene.random.choice(scene.players), matchmaking.PlayBot(_any_game(scene), "random")
    )


def _any_game(scene: Scene) -> str:
    return scene.random.choice(sorted(scene.games))


def _spend(scene: Scene, player: str) -> Script:
    """Leave the wallet too poor for a stake, or nearly."""
    wallet = stream_of(player, ledger.KIND)
    debit = ledger.CorrectRunes("debit", scene.random.randint(8_500, 10_000), "a test", partial=True)
    yield scene.send(wallet, debit, actor=scene.operator)
    if scene.happens(0.3):
        yield scene.send(wallet, ledger.ClaimDaily(), actor=player)


def _seek(scene: Scene, player: str, request: Command, guests: Sequence[str] = ()) -> Script:
    profile = stream_of(player, matchmaking.KIND)
    record = yield scene.send(profile, request, actor=player)
    if (issued := next(events_in(record, matchmaking.TicketIssued), None)) is None:
        return
    if issued.code is not None and (terms := issued.ticket.terms) is not None:
        for guest in guests:
            team = scene.random.choice(terms.teams) if terms.teams and scene.happens(0.3) else None
            fee = terms.pot.price if terms.pot and scene.happens(0.9) else None
            scene.start(_seek(scene, guest, matchmaking.AcceptInvitation(issued.code, team=team, fee=fee)))
    if scene.happens(0.12):
        yield scene.wait(0, 0.4)
        cancel = matchmaking.CancelTicket(away=scene.happens(0.3))
        command = cancel if scene.happens(0.8) else matchmaking.KeepTicket()
        yield scene.send(profile, command, actor=player)
    yield from scene.until(lambda: scene.state(profile).open is None)
    for seating in list(scene.state(profile).playing.values())[-1:]:
        # The first player's script plays for all of them.
        if (players := [each for each in seating.seats if each in scene.players])[0] == player:
            yield from _play(scene, seating.match, players)


def _play(scene: Scene, stream: str, players: list[str]) -> Script:
    yield from play_match(scene, stream, players)
    pairing = pairings.pairing_of(stream)
    assert pairing is not None
    if scene.happens(0.25):
        if scene.happens(0.8):
            yield from scene.until(lambda: getattr(scene.state(pairing), "step", "") == "settled")
        if scene.happens(0.4):
            yield from _spend(scene, scene.random.choice(players))
        yield scene.send(pairing, pairings.VoidMatch("a test"), actor=scene.operator)
    elif scene.happens(0.16):
        yield scene.wait(0.1, 1)
        decliners = players[1:2] if scene.happens(0.5) else []
        for player in players:
            if player not in decliners:
                scene.start(_seek(scene, player, matchmaking.Rematch()))
        for player in decliners:
            yield scene.wait(0.3, 1)
            yield scene.send(stream_of(player, matchmaking.KIND), matchmaking.DeclineRematch(), actor=player)


def _unfinished(stream: str, state: Any) -> str | None:
    kind = stream.partition(".")[0]
    if (kind == matchmaking.KIND and state.open) or (kind == QUEUE and len(state.waiting.tickets)):
        return "still has a ticket"
    if (kind == matchmaking.KIND and state.party) or (kind == parties.KIND and state.members):
        return "still has a party"
    return "still has a match" if kind == matchmaking.KIND and state.playing else None


def _variant(event: Event, state: Any) -> str:
    match event:
        case matchmaking.TicketClosed() | matchmaking.TicketReturned() | matchmaking.PartyLeft():
            return event.code
        case pairings.PairingFailed():
            return event.step
        case pairings.PairingSettled():
            return f"{state.terms.mode}{' with stakes' if state.stake else ''}"
        case pairings.PotShared():
            return f"{state.terms.mode} in {event.currency}"
        case pairings.MatchRequested() if event.deadline is None:
            return "again"
    return ""


SCENES = Scenes(
    {
        _duel_for_stakes: 6,
        _queue: 2,
        _invite: 1,
        _party: 1,
        _play_a_bot: 0.4,
        _start_by_server: 1,
        _play_for_a_pot: 1.5,
    },
    unfinished=_unfinished,
    open_figures=["pairings_open"],
    variant=_variant,
)
