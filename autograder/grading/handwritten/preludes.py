"""The code that runs before the first cell of a plain notebook. It leaves no variable behind."""

from collections.abc import Collection

from autograder.model.kernel import Kernel

# The sandbox looks in its folder last, so that a student's numpy.py is harmless. The course's modules come first.
PREFER_LOCAL = """
import importlib.machinery, os, sys
class CourseModules:
    folder = os.getcwd()
    def find_spec(self, name, *_):
        return importlib.machinery.PathFinder.find_spec(name, [self.folder]) if name in names else None
sys.meta_path.insert(0, CourseModules())
"""
# Under IRkernel, only warnings and messages reach a cell's stderr, where they fail a test.
AS_IN_IRKERNEL = """
options(try.outFile = stdout(), jupyter.base_display_func = function(data, metadata = NULL) {
  base::cat(data[["text/plain"]], data[["text/markdown"]], sep = "\\n")
}, jupyter.clear_output_func = function(wait) NULL)
attach(list(stderr = stdout), name = "IRkernel", warn.conflicts = FALSE)
"""


def prelude(kernel: Kernel, modules: Collection[str]) -> str:
    """`modules` are the course's own, in Python."""
    if kernel == "r":
        return AS_IN_IRKERNEL
    return f"exec({PREFER_LOCAL!r}, {{'names': {sorted(modules)}}})" if modules else ""
