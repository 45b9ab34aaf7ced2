"""Grade plain nbgrader assignments: hand-written notebooks whose test cells run beside the student's code.

master, config, support (what the course holds) -> locate, restore (what was handed in) -> score -> marker
"""
