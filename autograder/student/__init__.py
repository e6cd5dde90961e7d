"""What runs on a student's own computer: `grader.check`, `grader.export` and pytest.

`notebook` and `script` are the ways in, and both call `checking`. `scored` is for stock otter.
"""
