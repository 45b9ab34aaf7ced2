"""Runs untrusted cells and gives back plain data.

`host/` is trusted, and `guest/` runs beside student code. `protocol` and `wire` say what crosses between them.
"""

from autograder.model.limits import Limits
from autograder.model.plain_data import Expression, Plain
from autograder.sandbox.guest.confinement import why_unconfinable
from autograder.sandbox.host.pool import Pool
from autograder.sandbox.host.r import why_no_r
from autograder.sandbox.protocol import Failure, Job, Read, Reply, Run, SandboxError

__all__ = [
    "Expression",
    "Failure",
    "Job",
    "Limits",
    "Plain",
    "Pool",
    "Read",
    "Reply",
    "Run",
    "SandboxError",
    "why_no_r",
    "why_unconfinable",
]
