"""`verify`: prove that an assignment is fair, strict and keeps its secrets."""
