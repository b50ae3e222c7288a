"""What the installed services decide, for content that names their events."""

from runebus.extension.service import Aggregate


def installed_aggregates() -> dict[str, Aggregate]:
    """By kind. It imports the services, so call it when content is checked, and not as a module loads."""
    # The host itself imports this package.
    from runebus.host.services import BrokenService, load_service, service_names

    found: dict[str, Aggregate] = {}
    for name in service_names(()):
        try:
            found |= {each.kind: each for each in load_service(name).aggregates}
        except BrokenService:
            # It is left out, or else the deployment itself is refused.
            continue
    return found
