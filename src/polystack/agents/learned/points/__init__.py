"""The agents that play for points, in the NES game and under a `score` of the games of straight drops."""
