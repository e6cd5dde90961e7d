"""`import`: turn another tool's notebook, or a suite of tests, into an assignment."""
