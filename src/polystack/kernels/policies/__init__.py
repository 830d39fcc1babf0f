"""Ways of choosing a move inside the game loops."""
