"""Running games and drawing conclusions from them."""
