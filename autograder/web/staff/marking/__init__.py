"""The marking pages. They share one blueprint, and so one tab."""

from autograder.web.staff.marking import answer, failures, identical, lists, rubric
from autograder.web.staff.marking.shared import pages

__all__ = ["answer", "failures", "identical", "lists", "pages", "rubric"]
