"""Score a student's code against a key, wherever it is run: readings, forgiveness and doubts."""
