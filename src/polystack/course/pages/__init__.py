"""The pages and the table that tell of a course's marks."""
