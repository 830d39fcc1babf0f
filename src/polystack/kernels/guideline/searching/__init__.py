"""Choosing a move in the guideline game: what a net sees, what a position is worth, and the beam search."""
