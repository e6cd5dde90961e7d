"""The program that runs inside the Gradescope zip."""
