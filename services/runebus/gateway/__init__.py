"""The players' door to the bus. It holds no rules, and no state that a restart would lose."""
