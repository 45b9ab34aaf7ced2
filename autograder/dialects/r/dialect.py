"""R, as release and grading see it."""

from autograder.dialects.interface import Dialect
from autograder.dialects.r import editing, running, syntax, tracing, writing

DIALECT = Dialect(writing, syntax, tracing, running, editing)
