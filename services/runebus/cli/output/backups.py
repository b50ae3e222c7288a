from pathlib import Path

from msgspec.structs import asdict

from runebus.archive.backup.parts import BackupSummary
from runebus.cli.output.printing import say, say_json
from runebus.cli.output.times import moment


def say_summary(verb: str, file: Path, summary: BackupSummary, as_json: bool) -> None:
    size = file.stat().st_size
    if as_json:
        say_json({"file": str(file), "bytes": size, **asdict(summary)})
        return
    say(f"{verb} {file} ({size:,} bytes): the store as it was at {moment(summary.at)}.")
    say(
        f"Keys: {summary.keys:,}. Archive files: {summary.files:,}. "
        f"The cut held writes up for {summary.paused_ms:,} ms."
    )
