"""One module a command. Each has a `GROUP` for the help page, and a function or an App of its own name."""
