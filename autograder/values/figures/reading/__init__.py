"""Read the marks and the words off a matplotlib Axes."""
