from datetime import UTC, datetime


def milliseconds(moment: datetime | None) -> int:
    """A flag's time, local unless it has an offset, in ms since 1970. None and earlier times are 0."""
    return 0 if moment is None or moment.year < 1970 else max(int(moment.timestamp() * 1000), 0)


def moment(at: int) -> str:
    return f"{datetime.fromtimestamp(at // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"
