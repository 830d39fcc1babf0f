"""Who is in the class, what each pupil has handed in, and what the teacher has said of the marks."""
