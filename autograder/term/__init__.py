"""Join a term's grading folders into one total for each student."""
