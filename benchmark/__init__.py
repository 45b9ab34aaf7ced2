"""Time riskgrader against unconfigured nbgrader and otter-grader. Run `python -m benchmark --help`, on Linux.

cohort, twin, with_otter (the same work for each grader) -> commands -> timings -> rows -> report
"""
