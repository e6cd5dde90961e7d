"""Read an assignment as another tool has it. Each reader returns a `Source`."""
