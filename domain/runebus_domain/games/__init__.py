"""The bundled games. Each registers under the entry point group `runebus.games`, as any other does."""
