"""What the game is made of: the grid, its messages, its state and the shapes of its content."""
