from datetime import UTC, datetime


def milliseconds(moment: datetime | None) -> int:
    """A flag's time, local unless it has an offset, in ms since 1970. None and earlier times are 0."""
    return 0 if moment is None or moment.year < 1970 else max(int(moment.timestamp() * 1000), 0)


def moment(at: int, *, local: bool = False) -> str:
    """A time in ms since 1970, for people: in UTC, or `local` beside a flag that takes local times."""
    when = datetime.fromtimestamp(at // 1000, UTC)
    return f"{when.astimezone():%Y-%m-%d %H:%M:%S}" if local else f"{when:%Y-%m-%dT%H:%M:%SZ}"


def countdown(ms: int) -> str:
    """A time that is left: 1:01, 2:03:04, or 3 d 4 h."""
    minutes, seconds = divmod(max(round(ms / 1000), 0), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 24:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
