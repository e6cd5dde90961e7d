"""`autograder serve`: the staff's web app on a grading folder. docs/marking.md describes it."""
