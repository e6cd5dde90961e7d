"""What runs on the far side: the fork server and its children. It never holds a secret."""
