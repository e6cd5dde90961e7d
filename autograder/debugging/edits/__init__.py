"""The small edits to a syntax tree that the search for a line tries. Nothing here runs code."""
