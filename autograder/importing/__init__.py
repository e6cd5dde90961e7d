"""`import`: turn an otter master or an nbgrader source into an assignment."""
