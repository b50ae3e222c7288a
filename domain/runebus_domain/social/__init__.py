"""The rules of friends, blocks, challenges and reports."""
