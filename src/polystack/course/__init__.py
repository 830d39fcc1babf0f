"""A course: a task, its handout, rounds of submissions, and the marks over them all. `grading` lists the steps."""
