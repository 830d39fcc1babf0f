"""Playing games: the one driver, and the executors that spread its work."""
