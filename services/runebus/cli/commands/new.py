import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from runebus.cli.new_project import names_for, write_project
from runebus.errors import RunebusError

GROUP = "Develop"


def new(name: str, /, *, title: str | None = None) -> None:
    """Write a project into ./NAME: a small game with its content, view, site and tests.

    Parameters
    ----------
    name
        The folder, which names the game too, as in my-game or "My Game".
    title
        What players see. By default it is made from the name.
    """
    if not name.strip():
        raise RunebusError("give the project a name, as in: runebus new my-game")
    folder = Path(name.strip())
    chosen = names_for(folder.resolve().name, title)
    write_project(folder, chosen)
    print(
        f"Wrote {chosen.title} in {folder}: the game {chosen.game}, in the package {chosen.package}. Next:\n"
    )
    for line in (f"cd {shlex.quote(str(folder))}", f"{_installer()} -e .", "runebus up --reload"):
        print(f"    {line}")


def _installer() -> str:
    """The game must go where this Runebus is, which may be an environment of uv's or pipx's, with no pip."""
    python = "python" if shutil.which("python") == sys.executable else shlex.quote(sys.executable)
    if find_spec("pip"):
        return f"{python} -m pip install"
    return f"uv pip install --python {python}" if shutil.which("uv") else f"pip --python {python} install"
