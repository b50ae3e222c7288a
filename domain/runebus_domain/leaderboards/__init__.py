"""The rules of leaderboards: the ladders' seasons, and a studio's own boards."""
