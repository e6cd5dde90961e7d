"""The three sheets that staff edit: extensions, marks and overrides."""
