"""Gradescope's export, and uploads to it. `autograder.gradescope` is what runs there."""
