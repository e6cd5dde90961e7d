"""What an instructor writes (config, master, checks) and the answer key recorded from it."""
