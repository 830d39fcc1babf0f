"""What the class is given: the statement, the starter programs and the page."""
