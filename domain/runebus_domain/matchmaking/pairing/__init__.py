"""The saga that takes paired tickets through a match to its settlement."""
