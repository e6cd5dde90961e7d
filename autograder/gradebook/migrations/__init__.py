"""Open the grading folders of earlier releases."""
