"""Ways of choosing a move."""
