"""Start courses, build handouts, and prove assignments fair and strict."""
