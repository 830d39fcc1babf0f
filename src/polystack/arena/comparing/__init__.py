"""Comparisons: their plan, the work, the store, the ranking and the reports. `compare` is the way in."""
