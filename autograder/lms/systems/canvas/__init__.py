"""Canvas's download and gradebook, and `pull` and `push` through its API."""
