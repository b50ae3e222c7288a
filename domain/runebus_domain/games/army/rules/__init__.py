"""What happens in an army battle."""
