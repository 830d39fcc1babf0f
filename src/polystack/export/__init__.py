"""Writing an agent as one source file that plays the tower contest by itself."""
