"""Values as plain data, and their comparison. Each kind of value has a module or a folder."""
