"""Markdown as safe HTML, for pages that show a question's title or a verdict's message."""

from autograder.reports.pages import line, prose, shortened

__all__ = ["line", "prose", "shortened"]
