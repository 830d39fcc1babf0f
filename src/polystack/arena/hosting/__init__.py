"""Running a user's agent in a process of its own."""
