"""Who may come in: accounts, their logins and their tokens."""
