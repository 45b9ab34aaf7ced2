"""nbgrader's gradebook, with a few tables of ours beside its own, so that one transaction covers both."""
