"""Finding entries that are alike, for the teacher's eyes alone. No mark depends on this."""
