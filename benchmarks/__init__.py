"""Speed and memory, beside otter and nbgrader. docs/performance.md gives the method."""
