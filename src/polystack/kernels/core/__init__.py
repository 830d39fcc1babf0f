"""The board, the rules' step, the features and the game loops."""
