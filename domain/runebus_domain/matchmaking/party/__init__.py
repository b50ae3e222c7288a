"""Friends who queue together: who is in a party, and how its tickets reach a queue as one."""
