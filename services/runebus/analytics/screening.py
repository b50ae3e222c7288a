"""What an analyst may see of a record, at the moment that it is written. All is hidden unless named here."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from runebus.bus.budget import GUARD
from runebus_contracts import gacha, ledger, match, matchmaking, matchmaking_pairing
from runebus_contracts import matchmaking_lobbies as lobbies
from runebus_contracts.errors import Code
from runebus_contracts.ids import TOKEN
from runebus_contracts.messages import Event, Message, type_name
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.viewer import visible_events

# Stands for any of a game's own refusal codes, which could tell what a seat tried or holds.
GAME_RULE = "game_rule"


class SafeRecord(Struct, frozen=True, gc=False):
    """It has no command id, body or `inputs`. `command` is a type, and `error` is a code."""

    stream: str
    version: int
    at: int
    actor: str
    correlation: str
    game: str | None
    command: str | None
    error: str | None
    retry: bool
    undoes: int | None
    redoes: int | None
    events: list[dict[str, Any]]


class _Shown(Struct, frozen=True):
    commands: frozenset[str]
    events: frozenset[str] = frozenset()
    fields: frozenset[str] = frozenset()


_Messages: TypeAlias = tuple[type[Message], ...]


def _names(messages: _Messages) -> frozenset[str]:
    return frozenset(map(type_name, messages))


def _shown(commands: _Messages, events: _Messages, fields: str) -> _Shown:
    return _Shown(_names(commands), _names(events), frozenset(["type", *fields.split()]))


_SHOWN = {
    match.KIND: _Shown(_names(match.COMMANDS)),
    ledger.KIND: _shown(
        ledger.COMMANDS,
        ledger.EVENTS,
        "account amount available balance by cause code day hold purpose reason withheld",
    ),
    # Not `seed`, and not `cards`: a deck's list is a secret of the match that it is played in.
    gacha.KIND: _shown(
        gacha.COMMANDS,
        gacha.EVENTS,
        "amount banner by card cause code collection copies level material materials name nonce order packs "
        "pity pity_before player_seed price reason seed_hash shop stars",
    ),
    # Tickets, terms and `code` stay hidden: they hold bids, decks, setups and invitations' codes.
    matchmaking.KIND: _shown(
        matchmaking.COMMANDS,
        matchmaking.EVENTS,
        "achievement by checkpoint expires game loot match mode name named outcome pairing player ranks "
        "reason runes seat seats skill stake trophies trophies_change waited_ms wanted",
    ),
    matchmaking_pairing.KIND: _shown(
        matchmaking_pairing.COMMANDS,
        matchmaking_pairing.EVENTS,
        "by deadline game held loot payouts player players reason seats stake step",
    ),
    lobbies.QUEUE: _shown(lobbies.QUEUE_COMMANDS, lobbies.QUEUE_EVENTS, "due pairing player"),
    lobbies.INVITATION: _shown(lobbies.INVITATION_COMMANDS, lobbies.INVITATION_EVENTS, "host pairing player"),
}
# An invitation's stream is named by the code that lets anyone in.
_INVITATION = re.compile(rf"({lobbies.INVITATION}\.\d+\.){TOKEN}")
_NOTHING = _Shown(frozenset())
_BUS_CODES = frozenset(Code)
_encode = msgspec.json.Encoder().encode
_EVENTS = msgspec.json.Decoder(list[dict[str, Any]])

# The kinds whose logs analysts follow.
KINDS = tuple(_SHOWN)


class Screen:
    def __init__(self, games: Mapping[str, AnyGame]) -> None:
        self._games = games
        self._codecs = {name: GameCodec(game) for name, game in games.items()}

    def safe(self, kind: str, record: StoredRecord, created: match.MatchCreated | None = None) -> SafeRecord:
        """`kind` is the log's. A match's events are shown only with its `created`, and as to a spectator."""
        shown = _SHOWN.get(kind, _NOTHING)
        command, error = record.command.get("type"), record.error.code if record.error else None
        if kind == match.KIND:
            events = self._match_events(record, created)
        else:
            events = [_fields(event, shown) for event in _EVENTS.decode(record.events)]
        if error and error not in _BUS_CODES and not shown.events:
            error = GAME_RULE
        return SafeRecord(
            _without_code(record.stream),
            record.version,
            record.at,
            record.actor,
            _without_code(record.correlation),
            created.game if created else None,
            command if isinstance(command, str) and command in shown.commands else None,
            error,
            record.retry,
            record.undoes,
            record.redoes,
            events,
        )

    def _match_events(self, record: StoredRecord, created: match.MatchCreated | None) -> list[dict[str, Any]]:
        if created is None or created.game not in self._games:
            return _types_only(record)
        is_fork = created.origin is not None
        try:
            visible = GUARD.run(record.stream, record.version, "redact", None, self._visible, record, created)
        except Exception:  # A game's bug must neither show its secrets nor stop the feed.
            return _types_only(record)
        if is_fork:
            # What a fork turns face up is still face down in its origin, which may be running.
            return [{"type": type_name(event)} for event in visible]
        return _EVENTS.decode(_encode(visible))

    def _visible(self, record: StoredRecord, created: match.MatchCreated) -> tuple[Event, ...]:
        events = self._codecs[created.game].events.decode(record.events)
        if created.origin is not None and record.version == 1:
            events = events[:1]
        return visible_events(self._games[created.game], events, None)


def _without_code(text: str) -> str:
    return _INVITATION.sub(r"\1hidden", text) if lobbies.INVITATION in text else text


def _fields(event: dict[str, Any], shown: _Shown) -> dict[str, Any]:
    if event["type"] not in shown.events:
        return {"type": event["type"]}
    return {name: value for name, value in event.items() if name in shown.fields}


def _types_only(record: StoredRecord) -> list[dict[str, Any]]:
    return [{"type": event["type"]} for event in _EVENTS.decode(record.events)]
