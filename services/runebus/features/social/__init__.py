"""Friends, who is online, challenges, chat and reports of it."""
