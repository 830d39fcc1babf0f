"""The NES game: its pieces, its timing, and the placements that a limited tap rate allows."""
