"""Where the pieces come from: the order in which they are dealt, and the queue, hold and bag that a player sees."""
