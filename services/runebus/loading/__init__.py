"""What Runebus reads from outside the store: text files, content folders and installed games."""
