"""The NES game: gravity by level, a limited tap rate, and the console's dealing and score."""
