from datetime import UTC, datetime


def milliseconds(moment: datetime | None) -> int:
    """A flag's time, local unless it has an offset, in ms since 1970. None and earlier times are 0."""
    return 0 if moment is None or moment.year < 1970 else max(int(moment.timestamp() * 1000), 0)


def moment(at: int, *, local: bool = False) -> str:
    """A time in ms since 1970, for people: in UTC, or `local` beside a flag that takes local times."""
    when = datetime.fromtimestamp(at // 1000, UTC)
    return f"{when.astimezone():%Y-%m-%d %H:%M:%S}" if local else f"{when:%Y-%m-%dT%H:%M:%SZ}"
