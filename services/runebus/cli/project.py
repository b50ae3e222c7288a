"""runebus.toml, which gives a project's settings to every command that is run in its folder."""

import os
from pathlib import Path

from runebus.environment import PREFIX, PROJECT

FILE = "runebus.toml"
# The variables that the file has set in this process.
FROM_FILE: set[str] = set()


def project_file() -> Path | None:
    """RUNEBUS_PROJECT may name another file, or be empty for none."""
    if (named := os.environ.get(PROJECT)) is not None:
        return Path(named) if named else None
    return Path(FILE) if os.path.lexists(FILE) else None


def use_project_file() -> None:
    """Its settings become variables, since those hold for commands that have no such flag as well."""
    if (file := project_file()) is not None:
        from runebus.cli.project_settings import read_settings  # Most commands are run with no file.

        for name, value in read_settings(file).items():
            if (variable := PREFIX + name.upper()) not in os.environ:
                os.environ[variable] = value
                FROM_FILE.add(variable)
