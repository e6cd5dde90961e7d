"""From cells of code to the statements that the graded names need."""
