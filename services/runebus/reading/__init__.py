"""Reading the store, for every service and command that needs to."""
