"""Pure rules: no I/O, clock, global randomness, logging or asyncio."""
