"""Queues, invitations, the ladder, the server's bots, achievements and leaderboards."""
