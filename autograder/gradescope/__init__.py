"""The Gradescope zip, the program that runs inside it, and uploads."""
