"""The last release, taken from git, as a peer. Its own code makes the templated courses that both programs run on."""

import compileall
import io
import subprocess
import tarfile
from pathlib import Path
from typing import Literal

from autograder.model.errors import Problem
from benchmark.commands import REPOSITORY, timed

COMMIT = "bd9528b"
Kind = Literal["templated", "plain", "enrolled"]

# Run by that commit's code, so it uses that commit's names.
MAKE_COURSE = """
import sys
from pathlib import Path
from benchmark.cohort import Cohort

kind, source, size, root = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
cohort = Cohort(root.with_suffix(".cohort"), source, images=False)
if kind == "enrolled":
    cohort.enrolled(root, size)
else:
    cohort.submitted(root, size, plot=False)
"""


class Released:
    def __init__(self, home: Path):
        self.home = home
        archived = subprocess.run(
            ["git", "archive", COMMIT], cwd=REPOSITORY, capture_output=True, check=False
        )
        if archived.returncode:
            raise Problem(f"git cannot give {COMMIT}. Run the benchmark in a clone with its whole history.")
        with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
            archive.extractall(home)
        (home / "make_course.py").write_text(MAKE_COURSE)
        compileall.compile_dir(home, quiet=2)

    def course(self, kind: Literal["templated", "enrolled"], source: Path, size: int, root: Path) -> Path:
        """`source` is the assignment's folder in today's repository. That commit's copy of it is used."""
        its_own = self.home / source.relative_to(REPOSITORY)
        timed(self.home, 2, "make_course", kind, its_own, size, root, program=self.home)
        return root
