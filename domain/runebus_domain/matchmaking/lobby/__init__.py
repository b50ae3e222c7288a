"""Where tickets wait for each other: queues and invitations."""
