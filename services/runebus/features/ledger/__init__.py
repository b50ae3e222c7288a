"""The ledger service: it decides the commands of every wallet."""
