"""The shop's and the album's commands."""
