"""Training the nets that play for points."""
