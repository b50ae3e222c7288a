"""Refuses to write a store that lacks something which the installed services can store."""

from runebus.features.webhooks.endpoints import ENDPOINTS
from runebus.host.deployment import find_deployment
from runebus_contracts import gateway_keys, match
from runebus_contracts.messages import type_name
from tests.compatibility.mid_saga_logs import logged

# By service, keys that it keeps outside any stream. A service with no aggregate must be here.
KEYS = {
    "webhooks": (ENDPOINTS,),
    "gateway": (
        gateway_keys.EXTERNAL_IDS,
        gateway_keys.LINKS,
        gateway_keys.SERVER_KEYS,
        gateway_keys.SUSPENSIONS,
        gateway_keys.ERASED,
    ),
}
# By cause, the events that the history can't reach.
LEFT_OUT = {
    "no bundled game has teams or a stand-in": (
        "match.match_seat_taken_over",
        "party.party_matched",
        "party.party_queued",
        "party.queue_left",
        "party.search_ended",
        "party.ticket_entered",
        "queue.party_entered",
        "queue.party_withdrawn",
    ),
    "it comes after an hour or more": (
        "board.period_changed",
        "board.period_checked",
        "report.report_expired",
    ),
    "it needs a game whose payouts are wrong": ("match.match_stakes_returned",),
    "it needs three meetings in one day, which midnight could undo": (
        "profile.ticket_hindered",
        "queue.tickets_kept_apart",
    ),
    "it needs a race, or a change of the partitions": (
        "profile.claim_declined",
        "profile.ticket_moved",
        "profile.ticket_returned",
        "tournament.stray_match_found",
    ),
}


def insist_on_complete(url, redis):
    deployment = find_deployment()
    stored = {
        f"{partition.partition('.')[0]}.{event['type']}"
        for partition, records in logged(url).items()
        for record in records
        for event in record.get("events", ())
    }
    keys = {key.decode() for key in redis.scan_iter()}
    if found := gaps(deployment, stored, keys):
        raise SystemExit("\n".join(["The history doesn't cover all that Runebus stores:", *found]))


def installed_events(deployment):
    """As `kind.event`. The games' own are left to their replays."""
    events = {each.kind: getattr(each, "events", ()) for each in deployment.deciders} | {
        "match": match.EVENTS
    }
    return {f"{kind}.{type_name(event)}" for kind, types in events.items() for event in types}


def gaps(deployment, stored, keys):
    installed = installed_events(deployment)
    excused = {event for events in LEFT_OUT.values() for event in events}
    kinds = {each.kind for each in deployment.deciders} - {event.partition(".")[0] for event in stored}
    streamless = {name for name, service in deployment.services.items() if not service.aggregates}
    return [
        *(f"there is no stream of the kind {kind}" for kind in sorted(kinds)),
        *(f"there is no event {event}" for event in sorted(installed - stored - excused)),
        *(f"{event} needn't be in LEFT_OUT" for event in sorted(excused - (installed - stored))),
        *(f"KEYS doesn't say what {name} stores" for name in sorted(streamless - KEYS.keys())),
        *(f"there is no key {key}" for wanted in KEYS.values() for key in wanted if key not in keys),
    ]
