"""Run trials, compare what came back, and word the feedback.

This folder is copied into every handout, so students and the grader share one comparison.
It may import only numpy and the standard library, and must work with numpy 1.21.
"""
