"""The service `leaderboards`: the ladders' seasons, a studio's own boards, and their prizes."""
