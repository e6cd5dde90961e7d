"""What the systems are built from. Nothing here knows any one of them."""
