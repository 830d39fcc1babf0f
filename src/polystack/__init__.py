"""A workbench for agents that play Tetris."""
