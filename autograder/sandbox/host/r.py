"""Find R on this machine, and say what its server needs."""

import importlib.util
import os
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.language.message import Message
from autograder.model.kernel import Kernel

# What R's own start-up script sets, and an embedded R cannot find for itself.
_VARIABLES = ("R_HOME", "R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR", "LD_LIBRARY_PATH")
_REPORT = f"cat(R.version.string, Sys.getenv(c{_VARIABLES!r}), .libPaths(), sep = '\\n')"
_SYSTEM_FOLDERS = ("/etc/R", "/etc/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig")
_SECONDS_TO_ANSWER = 120


@dataclass(frozen=True)
class Installation:
    version: str
    variables: dict[str, str]
    libraries: list[str]

    @property
    def folders(self) -> list[str]:
        """Those that student code may read."""
        return [self.variables["R_HOME"], self.variables["R_SHARE_DIR"], *self.libraries, *_SYSTEM_FOLDERS]

    @property
    def environment(self) -> dict[str, str]:
        return self.variables | {
            "R_LIBS": os.pathsep.join(self.libraries),
            "RPY2_CFFI_MODE": "ABI",
            "LANGUAGE": "en",  # obstacles are known by their messages
            "TZ": "UTC",  # or Sys.timezone() starts a program
            "NO_COLOR": "1",
        }

    @property
    def stamp(self) -> str:
        """Changes when R does, or when a package is installed."""
        packages = []
        for library in self.libraries:  # without pathlib, since this is asked for each submission
            for name in os.listdir(library) if Path(library).is_dir() else ():  # noqa: PTH208
                with suppress(OSError):
                    path = f"{library}/{name}/DESCRIPTION"
                    packages.append((path, int(os.stat(path).st_mtime)))  # noqa: PTH116
        return repr((self.version, sorted(packages)))


def installation() -> Installation | None:
    program = shutil.which("Rscript")
    return _asked(program) if program else None


def stamp_of(kernel: Kernel) -> str:
    """What a run in this language depends on, besides Python's libraries."""
    found = installation() if kernel == "r" else None
    return found.stamp if found else ""


def why_no_r() -> Message | None:
    """What is missing, with the command that installs it, or None if R code can run here."""
    has_r, has_bridge = installation() is not None, importlib.util.find_spec("rpy2") is not None
    if has_r and has_bridge:
        return None
    return Message("r.no-bridge" if has_r else "r.no-r")


@cache
def _asked(program: str) -> Installation | None:
    command = [program, "--no-init-file", "--default-packages=NULL", "-e", _REPORT]
    try:
        said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=_SECONDS_TO_ANSWER)
    except (OSError, subprocess.SubprocessError):
        return None
    version, *lines = said.stdout.splitlines()
    return Installation(version, dict(zip(_VARIABLES, lines, strict=False)), lines[len(_VARIABLES) :])
