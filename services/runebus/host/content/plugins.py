"""Reads what other distributions add to a game's content. From here on it is plain data like the rest."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import PurePosixPath
from typing import Any, TypeVar

import msgspec
import structlog

from runebus.host.faults import describe_fault
from runebus_domain.kernel.content import ContentFolder

C = TypeVar("C")

log = structlog.get_logger()


def build_with_plugins(folder: ContentFolder[C], files: Mapping[str, Any]) -> C:
    """A fault in the files raises `ContentError`. A plugin that fails is reported and left out."""
    content = folder.build(files)
    for plugins in folder.plugins:
        named = (file for file in files if str(PurePosixPath(file).with_suffix("")) == plugins.table)
        file = next(named, f"{plugins.table}.json")
        # In a fixed order, so that the same plugins give the same hash.
        for entry in sorted(entry_points(group=plugins.group), key=lambda entry: (entry.name, entry.value)):
            table = files.get(file, {})
            if entry.name in table:
                log.warning("a plugin's name is taken", entry_point=entry.value, name=entry.name, file=file)
                continue
            try:
                item = msgspec.convert(entry.load(), plugins.type, from_attributes=True)
                extended = {**files, file: {**table, entry.name: msgspec.to_builtins(item)}}
                content = folder.build(extended)
            except (Exception, SystemExit) as error:
                log.error("a plugin failed to load", entry_point=entry.value, cause=describe_fault(error))
            else:
                files = extended
    return content
