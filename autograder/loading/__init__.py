"""From a student's files to plans for running them: a plain run, and a shortcut."""
