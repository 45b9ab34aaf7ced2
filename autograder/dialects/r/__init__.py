"""R, as release and grading see it. Nothing here needs R to be installed."""
