"""Python, as release and grading see it."""

from autograder.dialects.interface import Dialect
from autograder.dialects.python import editing, running, syntax, writing

DIALECT = Dialect(writing, syntax, running, editing)
