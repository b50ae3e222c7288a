"""What an analyst may see of a record, at the moment that it is written. All is hidden unless declared."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from runebus.bus.budget import GUARD
from runebus.extension.service import Aggregate
from runebus.host.deployment import Deployment
from runebus_contracts import match
from runebus_contracts.errors import Code
from runebus_contracts.ids import TOKEN
from runebus_contracts.messages import Event, type_name
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.versions import RulesNotInstalled, as_missing_rules, game_of
from runebus_domain.kernel.viewer import visible_events

# Stands for a game's own refusal codes, or an undeclared kind's, which could tell what a seat tried or holds.
GAME_RULE = "game_rule"

ShownEvents: TypeAlias = Sequence[Event | dict[str, Any]]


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


class _Allowed(Struct, frozen=True):
    commands: frozenset[str]
    events: frozenset[str] = frozenset()
    fields: frozenset[str] = frozenset()


def _allowed_of(aggregate: Aggregate) -> _Allowed:
    """A command's type is its sender's text, so only those that the decider lists are shown."""
    if aggregate.kind == match.KIND:
        return _Allowed(frozenset(map(type_name, match.COMMANDS)))
    commands = frozenset(getattr(aggregate.decider, "commands", ()))
    if aggregate.analysts is None:
        return _Allowed(commands)
    events = frozenset(map(type_name, getattr(aggregate.decider, "events", ())))
    return _Allowed(
        commands, events, frozenset(["type", *aggregate.analysts.fields, *aggregate.analysts.added])
    )


# A stream's id, and the sign that follows it where it names an outcome.
_STREAM = re.compile(rf"((([a-z_]+)\.\d+\.){TOKEN})([@!]?)")
_NOTHING = _Allowed(frozenset())
_BUS_CODES = frozenset(Code)
_encode = msgspec.json.Encoder().encode
_EVENTS = msgspec.json.Decoder(list[dict[str, Any]])


class Screen:
    def __init__(self, deployment: Deployment) -> None:
        self._matches = MatchDecider(deployment.games)
        self._games = self._matches.games
        self._shown = {kind: _allowed_of(aggregate) for kind, aggregate in deployment.aggregates.items()}
        self._secret_kinds = {
            kind for kind, each in deployment.aggregates.items() if each.analysts and each.analysts.secret_ids
        }
        open_kinds = "|".join(self._shown.keys() - self._secret_kinds)
        # One stream or one of its outcomes, of a kind that has no secret ids. Nearly every text is.
        self._is_open = re.compile(rf"(?:{open_kinds})\.\d+\.{TOKEN}(?:@[\d-]+)?").fullmatch

    def safe(self, kind: str, record: StoredRecord, created: match.MatchCreated | None = None) -> SafeRecord:
        """`kind` is the log's. A match's events are shown only with its `created`, and as to a spectator."""
        events = _EVENTS.decode(_encode(self.events(kind, record, created)))
        return replace(self.without_events(kind, record, created), events=events)

    def events(self, kind: str, record: StoredRecord, created: match.MatchCreated | None) -> ShownEvents:
        """Those of `safe`, before they are made plain."""
        if kind == match.KIND:
            return self._match_events(record, created)
        shown = self._shown.get(kind, _NOTHING)
        return [_fields(event, shown) for event in _EVENTS.decode(record.events)]

    def without_events(
        self, kind: str, record: StoredRecord, created: match.MatchCreated | None
    ) -> SafeRecord:
        shown = self._shown.get(kind, _NOTHING)
        command, error = record.command.get("type"), record.error.code if record.error else None
        if error and error not in _BUS_CODES and not shown.events:
            error = GAME_RULE
        return SafeRecord(
            self._without_secret_ids(record.stream),
            record.version,
            record.at,
            record.actor,
            self._without_secret_ids(record.correlation),
            created.game if created else None,
            command if isinstance(command, str) and command in shown.commands else None,
            error,
            record.retry,
            record.undoes,
            record.redoes,
            [],
        )

    def missing_rules(
        self, kind: str, record: StoredRecord, created: match.MatchCreated | None
    ) -> Exception | None:
        """Why a newer process might show more of an accepted record than `safe` does, if it might."""
        if kind != match.KIND:
            known = self._shown.get(kind, _NOTHING).events
            unknown = [each["type"] for each in _EVENTS.decode(record.events) if each["type"] not in known]
            return RulesNotInstalled(f"it has the unknown event {unknown[0]}") if known and unknown else None
        if created is None:
            return RulesNotInstalled("its first event can't be read")
        try:
            GUARD.run(
                record.stream, record.version, "read", None, self._matches.events_of, created, record.events
            )
        except Exception as error:
            return as_missing_rules(error)
        is_newer = record.rules > self._games[created.game].rules
        return RulesNotInstalled(f"rules {record.rules} decided it") if is_newer else None

    def _without_secret_ids(self, text: str) -> str:
        """A correlation can name a stream of a service that is left out, whose ids may be secrets too."""
        if self._is_open(text):
            return text
        for whole, prefix, kind, outcome in _STREAM.findall(text):
            if kind in self._secret_kinds or (outcome and kind not in self._shown):
                text = text.replace(whole, f"{prefix}hidden")
        return text

    def _match_events(self, record: StoredRecord, created: match.MatchCreated | None) -> ShownEvents:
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
        return visible

    def _visible(self, record: StoredRecord, created: match.MatchCreated) -> tuple[Event, ...]:
        events = self._matches.events_of(created, record.events)
        if created.origin is not None and record.version == 1:
            events = events[:1]
        return visible_events(game_of(self._games, created), events, None)


def _fields(event: dict[str, Any], shown: _Allowed) -> dict[str, Any]:
    if event["type"] not in shown.events:
        return {"type": event["type"]}
    return {name: value for name, value in event.items() if name in shown.fields}


def _types_only(record: StoredRecord) -> list[dict[str, Any]]:
    return [{"type": event["type"]} for event in _EVENTS.decode(record.events)]
