"""Grade an existing otter assignment: its whole notebook, and its own tests beside it."""
