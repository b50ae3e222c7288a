"""A match is shown to its seats, and to anyone else who knows its id as to a spectator."""

from collections.abc import Mapping
from typing import Any

from runebus.gateway.access.kind import StreamVersion, for_players
from runebus.gateway.denial import Denied
from runebus.gateway.viewer import Viewer
from runebus.matches.reader import MatchReader
from runebus_contracts import match as messages
from runebus_contracts.gateway import GatewayCode, MatchFacts, MovePreview, Part, Update
from runebus_contracts.match import MatchCreated
from runebus_contracts.messages import Event, type_name
from runebus_domain.kernel import advice, moves
from runebus_domain.kernel.game import AnyGame, show_event
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.narration import is_staked, narrate
from runebus_domain.kernel.results import turns_owed
from runebus_domain.kernel.side import side_of
from runebus_domain.kernel.text import Span, plain, spans
from runebus_domain.kernel.versions import game_of
from runebus_domain.kernel.viewer import visible_events

_FROM_VIEW = ("view", "text", "previews")
_FROM_MOVES = ("moves", "previews")


class MatchKind:
    replays_views = True
    players_create = False
    readers_change = False

    def __init__(self, games: Mapping[str, AnyGame], reader: MatchReader) -> None:
        self.decider = MatchDecider(games)
        # No game can take a kernel command's name, so this opens none of the kernel's.
        versions = [each for game in games.values() for each in (*game.earlier, game)]
        self.commands = {type_name(command): command for game in versions for command in game.commands}
        self.commands |= for_players(messages.COMMANDS)
        self._games = games
        self._reader = reader
        self._told: tuple[MatchCreated | None, tuple[Event, ...], list[list[Span]]] = None, (), []

    def needs_name(self, command: Mapping[str, Any]) -> bool:
        return False

    def recipient(self, command: Mapping[str, Any]) -> None:
        return None

    def own(self, viewer: Viewer) -> None:
        return None

    def may_send(self, viewer: Viewer, stream: str) -> bool:
        """The match itself refuses whoever has no seat."""
        return True

    def may_read(self, viewer: Viewer, stream: str) -> bool:
        return True

    def audience(self, viewer: Viewer, moment: StreamVersion, include: frozenset[Part]) -> int | None:
        match: Match | None = moment.state
        if match is None:
            raise Denied(GatewayCode.NOT_FOUND, f"there is no match {moment.stream}")
        if not include and game_of(self._games, match.created).redact is show_event:
            # With no secrets, the seats can share a spectator's updates.
            return None
        seats = match.created.seats
        return seats.index(viewer.actor) if viewer.actor in seats else None

    async def content(self, state: Match | None) -> Any:
        return None if state is None else await self._reader.content(state)

    def show(self, moment: StreamVersion, audience: int | None, include: frozenset[Part]) -> Update:
        match, change, content, seat = moment.state, moment.change, moment.content, audience
        created = match.created
        game = game_of(self._games, created)
        # A player whose seat a bot has taken over keeps its result, and sees no more than a spectator.
        player = None if seat in match.left else seat
        events = () if change is None else visible_events(game, change.events, player)
        if not include:
            return Update(moment.stream, moment.version, events, moment.at)
        parts: dict[str, Any] = {}
        view = None if include.isdisjoint(_FROM_VIEW) else game.view(match.state, player)
        if "view" in include:
            parts["view"] = view
            parts["match"] = MatchFacts(
                created.game,
                created.seats,
                seat,
                created.rated,
                created.content,
                match.deadline,
                match.finished,
                0 if seat is None else turns_owed(match, seat),
                teams=created.teams,
                rules=created.rules,
                stand_in=created.stand_in,
                left=match.left,
                outcomes=messages.outcomes_of(match.finished) if match.finished else (),
                labels=advice.labels(game, match, view, content),
                out=advice.seats_out(game, match),
                staked=is_staked(game, created),
                ending=advice.ending(game, match, view, content),
                brought=created.brought,
            )
        listed: list[Any] = []
        if player is not None and not include.isdisjoint(_FROM_MOVES):
            listed = moves.game_moves(game, match, player, content)
        if "moves" in include:
            kernels = [] if player is None else moves.kernel_moves(game, match, player, content)
            parts["moves"] = listed + kernels
            parts["templates"] = () if player is None else moves.templates(game, match, player, content)
            parts["waiting"] = moves.waiting_seats(game, match, content)
            if game.teaching.cautions and player is not None and (parts["moves"] or parts["templates"]):
                own = game.view(match.state, seat) if view is None else view
                parts["cautions"] = advice.cautions(game, own, player, content) or None
        if "side" in include:
            parts["side"] = side_of(game, match, player, moment.version)
        if "text" in include:
            parts["text"] = spans(game.render(view, content))
        if "text" in include or "narration" in include:
            parts["narration"] = self._narration(game, created, events)
        if "previews" in include:
            parts["previews"] = [] if player is None else _previews(game, listed, view, player, content)
        return Update(moment.stream, moment.version, events, moment.at, **parts)

    def _narration(self, game: AnyGame, created: MatchCreated, events: tuple[Event, ...]) -> list[list[Span]]:
        """Most of a version's audiences see the same events, and they are served one after another."""
        if self._told[0] is not created or self._told[1] != events:
            staked = is_staked(game, created)
            texts = [narrate(game, event, created.seats, staked=staked) for event in events]
            self._told = created, events, [spans(text) for text in texts if plain(text)]
        return self._told[2]


def _previews(game: AnyGame, listed: list[Any], view: Any, seat: int, content: Any) -> list[MovePreview]:
    preview = game.preview
    return [
        MovePreview(move, outcome)
        for move in listed
        if (outcome := preview(view, seat, move, content)) is not None
    ]
