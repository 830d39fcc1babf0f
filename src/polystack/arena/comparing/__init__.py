"""The parts of a comparison: its entrants, plan, work, store and ranking. `arena.compare` puts them together."""
