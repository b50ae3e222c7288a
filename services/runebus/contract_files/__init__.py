"""Makes the files of `runebus contracts` from a deployment's messages and routes."""
