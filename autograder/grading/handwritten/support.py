"""The files that lie beside a plain assignment's notebooks, and the modules that these import."""

import os
import sys
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from autograder.dialects.python.syntax import imported_modules
from autograder.grading.handwritten.config import Config
from autograder.grading.handwritten.master import read_instructors_notebook
from autograder.grading.preloading import libraries_in
from autograder.model.kernel import Kernel
from autograder.sandbox.protocol import R_PACKAGE
from autograder.system.files import decode


class Support:
    def __init__(self, source: Path, config: Config):
        self.source, self.config = source, config
        paths = (Path(folder, name) for folder, _, names in os.walk(source) for name in names)
        found = {_composed(path.relative_to(source).as_posix()): path for path in sorted(paths)}
        # The source version of a file that students complete is its solution.
        withheld = {_composed(PurePosixPath(name).as_posix()) for name in config.students_files}
        self.files = {
            name: path.read_bytes()
            for name, path in found.items()
            if self._kept(name) and name not in withheld
        }
        self.solved = {name: found[name].read_bytes() for name in withheld & found.keys()}
        self.folders = {str(folder) for name in self.files for folder in PurePosixPath(name).parents}
        code = (name for name in (*self.files, *withheld) if name.endswith(".py"))
        self.modules = {name.partition("/")[0].removesuffix(".py") for name in code} - sys.stdlib_module_names

    def laid_over(self, submitted: dict[str, bytes]) -> dict[str, bytes]:
        """The student's files, with the course's in place of any that have the same name."""
        composed = {_composed(name): content for name, content in submitted.items()}
        return {
            name: content
            for name, content in composed.items()
            if self._kept(name)
            and name not in self.folders
            and not any(str(folder) in self.files for folder in PurePosixPath(name).parents)
        } | self.files

    def imported(self, kernel: Kernel) -> list[str]:
        """Installed libraries that the source notebooks and the course's own modules import."""
        notebooks = map(read_instructors_notebook, self.source.glob("*.ipynb"))
        code = [cell.source for cells in notebooks for cell in cells if cell.kind == "code"]
        code += [
            decode(content) for name, content in self.files.items() if name.endswith((".py", ".R", ".r"))
        ]
        if kernel == "r":
            return sorted(name for name in libraries_in(code) if name.startswith(R_PACKAGE))
        names = {name for text in code for name in imported_modules(text)}
        return sorted(name for name in names if name.partition(".")[0] not in self.modules)

    def _kept(self, name: str) -> bool:
        return not name.casefold().endswith(".ipynb") and not any(
            fnmatchcase(part, glob) for part in name.split("/") for glob in self.config.ignore
        )


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
