"""What the shop sells: its content, its tables of cards and their odds."""
