class RunebusError(Exception):
    """A failure whose message says all that a person needs. The CLI prints it without a traceback."""
