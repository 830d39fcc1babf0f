"""The guideline game: slides, kicks, spins and garbage. Here a board is a vector with a bit mask for each column."""
