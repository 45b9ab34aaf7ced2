"""Which libraries the sandbox should import once, for all. Each that it holds makes every fork a little slower."""

import re
from collections.abc import Iterable

from autograder.dialects.python.syntax import imported_modules
from autograder.dialects.r.syntax import packages_in
from autograder.model.ipynb import is_folded
from autograder.model.saved import read_cells
from autograder.model.submission import Submission, Unreadable
from autograder.sandbox.protocol import R_PACKAGE

# Submissions choose only among these, since what is preloaded runs before confinement, and for everyone.
SCIPY = "integrate interpolate linalg optimize special stats"
SKLEARN = """cluster compose decomposition discriminant_analysis ensemble impute linear_model metrics model_selection
    naive_bayes neighbors pipeline preprocessing svm tree"""
LIBRARIES = {
    *("pandas", "seaborn", "statsmodels.api", "statsmodels.formula.api", "sympy"),
    *(f"scipy.{name}" for name in SCIPY.split()),
    *(f"sklearn.{name}" for name in SKLEARN.split()),
}
R_PACKAGES = {"dplyr", "ggplot2", "tibble", "tidyr", "purrr", "testthat"}
IMPORT = re.compile(r"^[ \t]*((?:import|from) [\w., ]+(?:\([\w,\s]{0,500}\))?)", re.MULTILINE)
LOADS = re.compile(r"library\(|require\(|::")
SAMPLE = 20  # submissions


def libraries_in(sources: Iterable[str]) -> set[str]:
    """Only the imports are parsed: whole cells would take a second, most of it for the form check."""
    sources = list(sources)
    lines = {line for source in sources if "import" in source for line in IMPORT.findall(source)}
    in_r = (source for source in sources if LOADS.search(source) and not is_folded(source))
    of_r = {R_PACKAGE + name for source in in_r for name in packages_in(source) & R_PACKAGES}
    return LIBRARIES & {name for line in lines for name in imported_modules(line)} | of_r


def libraries_of(submissions: Iterable[Submission]) -> set[str]:
    found: set[str] = set()
    for submission in submissions:
        for file in submission.versions[:1]:
            try:
                cells = read_cells(submission.read_notebook(file), file, submission.limits)
            except Unreadable:
                continue  # reported when it is graded
            found |= libraries_in(cell.source for cell in cells if cell.kind == "code")
    return found
