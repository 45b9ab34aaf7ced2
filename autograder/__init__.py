"""Personal, auto-graded notebooks on nbgrader."""
