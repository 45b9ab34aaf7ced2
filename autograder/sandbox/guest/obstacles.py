"""Tell an error that our environment caused from one that the student would have met too.

A student's code could forge the answer given here. That would only hold its own question for a person.
"""

import errno
import os
import pkgutil
import re
import socket
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType

from IPython.core.error import UsageError

from autograder.sandbox.guest.readable import OUR_PACKAGES
from autograder.sandbox.guest.spelling import is_near_miss
from autograder.sandbox.protocol import ObstacleKind

Cause = tuple[ObstacleKind, str]  # and what it concerns, such as a package's name

_REFUSALS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.ENOTSUP, errno.EROFS, errno.ENOTTY, errno.ENXIO)
_CALLERS: dict[str, ObstacleKind] = {
    "socket": "network",
    "subprocess": "program",
    "multiprocessing": "program",
}
_FILE_IN_MESSAGE = re.compile(r"(?:File )?[`'\"]*(.+?)[`'\"]* (?:not found|does not exist)")
_FOLDER_IN_MESSAGE = re.compile(r".* non-existent directory: '(.+)'")
_WITHDRAWN = re.compile(r"(?:was|been) removed|deprecated alias")
_ABOUT_THE_MACHINE = re.compile(
    r"unsupported locale setting|unable to open database file|.?get(pw|gr)\w+\(\)"
)
_STRICTER_NOW = re.compile(r"only 0-dimensional arrays|.* is read-only|.* unexpected keyword argument")
_ELSEWHERE = re.compile(r"(?:/|~/|(?:\.\./)+|[A-Za-z]:[\\/])[\w .-]+[\\/.][^\0\n]{0,200}")
_ALREADY_JUDGED = (ImportError, FileNotFoundError, PermissionError, AttributeError)  # slips, if not obstacles
_LONGEST_CHAIN = 10


@dataclass
class Surroundings:
    folder: Path
    off_limits: tuple[str, ...]
    commands: list[str] = field(default_factory=list)  # those that were refused so far
    worked: bool = False  # the saved notebook shows that the current cell ran for its author
    verbatim: bool = False  # and what runs now is that very code, with no hidden test or call

    def cause_of(self, error: BaseException) -> Cause | None:
        """Libraries wrap the error that matters, so the whole chain is read."""
        for link in _chain(error):
            if isinstance(link, ImportError):
                cause = self._of_import(link)
            elif isinstance(link, OSError):
                cause = self._of_system(link)
            else:
                cause = self._of_version(link)
            if cause:
                return cause
        if self.verbatim and not isinstance(error, _ALREADY_JUDGED) and _is_raised_by_a_library(error):
            return "version", f"{type(error).__name__}: {error}".partition("\n")[0]
        return None

    def paths_named_by(self, code: CodeType) -> list[str]:
        """Those outside the scratch folder that lead nowhere here."""
        texts = (text for text in code.co_consts if isinstance(text, str) and _ELSEWHERE.fullmatch(text))
        return [path for path in texts if not (self._is_off_limits(path) or _can_read(path))]

    def _is_off_limits(self, path: str) -> bool:
        return any(map(Path(os.path.realpath(path)).is_relative_to, self.off_limits))

    def _of_import(self, error: ImportError) -> Cause | None:
        module = error.name or ""
        if module.partition(".")[0] in OUR_PACKAGES:
            return None
        if absent := re.match(r"cannot import name '(\w+)'", str(error)):
            library = sys.modules.get(module)
            if not self._is_library(library) or is_near_miss(absent[1], dir(library)):
                return None
            return "version", f"{module}.{absent[1]}"
        if not isinstance(error, ModuleNotFoundError) or not module:
            return None if "relative import" in str(error) else ("version", str(error))
        asked_for = any(module in command.split() for command in self.commands)  # as in `!pip install`
        if is_near_miss(module.rpartition(".")[2], _siblings(module)) and not asked_for:
            return None
        return "package", module

    def _of_system(self, error: OSError) -> Cause | None:
        path = _path_in(error)
        refused = error.errno in _REFUSALS or isinstance(error, socket.gaierror)
        absent = isinstance(error, FileNotFoundError) or bool(path and error.errno is None)
        if not (refused or absent):
            return None
        for package in _packages_in(error):
            if package in _CALLERS:
                return _CALLERS[package], path or package
        if path is None:
            return "call", str(error)
        if self._is_off_limits(path) or (absent and self._is_misspelt(path)):
            return None
        return "file", path

    def _of_version(self, error: BaseException) -> Cause | None:
        """Most of these look just like a slip, so they need evidence that the cell ran elsewhere."""
        text = str(error)
        if isinstance(error, UsageError) and (magic := re.match(r".* `(%+\w+)` not found", text)):
            return "program", magic[1]
        if _ABOUT_THE_MACHINE.match(text):
            return "call", text
        if isinstance(error, AttributeError) and _WITHDRAWN.search(text):
            return "version", text.partition("\n")[0]
        if not self.worked:
            return None
        if isinstance(error, AttributeError):
            owner = (
                error.obj
                if isinstance(error.obj, ModuleType)
                else sys.modules.get(type(error.obj).__module__)
            )
            from_library = self._is_library(owner) or text.startswith("module ")
            gap = from_library and not is_near_miss(error.name or "", dir(error.obj))
        elif isinstance(error, KeyError):
            gap = _packages_in(error)[-1:] == ["os"]
            text = f"the environment variable {text}"
        elif isinstance(error, UnicodeDecodeError):
            gap = True  # Windows has another default encoding
        elif isinstance(error, SyntaxError):
            gap = "f-string" in text  # Python 3.12 allows more in them
        else:
            gap = isinstance(error, TypeError | ValueError) and bool(_STRICTER_NOW.match(text))
        return ("version", text) if gap else None

    def _is_library(self, module: ModuleType | None) -> bool:
        file = getattr(module, "__file__", None)
        return bool(file) and not Path(str(file)).is_relative_to(self.folder)

    def _is_misspelt(self, path: str) -> bool:
        """Letter case is no slip, since Windows and macOS ignore it. Nor is another number, as in data2.csv."""
        if any(Path(path).name in command for command in self.commands):
            return False
        wanted = os.path.normpath(path).casefold()
        supplied = {str(file.relative_to(self.folder)).casefold() for file in self.folder.rglob("*")}
        if re.sub(r"\d", "", wanted) in {re.sub(r"\d", "", name) for name in supplied}:
            return False
        return is_near_miss(wanted, supplied) or wanted in {name.rpartition(".")[0] for name in supplied}


def _path_in(error: OSError) -> str | None:
    """NumPy and pandas give it only in their own message."""
    if isinstance(error.filename, str | bytes | Path):
        return os.fsdecode(error.filename)
    named = _FOLDER_IN_MESSAGE.match(str(error)) or _FILE_IN_MESSAGE.match(str(error))
    return named[1] if named and error.errno is None else None


def _can_read(path: str) -> bool:
    """Of a pattern or a file yet to be written, the folder counts."""
    try:
        os.close(os.open(path if Path(path).exists() else Path(path).parent, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _siblings(module: str) -> set[str]:
    parent = module.rpartition(".")[0]
    if parent:
        return {
            found.name for found in pkgutil.iter_modules(getattr(sys.modules.get(parent), "__path__", []))
        }
    # Listing the folders is enough, and far quicker than asking each whether it is a package.
    folders = [Path(folder) for folder in sys.path if Path(folder).is_dir()]
    listed = {
        path.name.partition(".")[0] for folder in folders for path in folder.iterdir() if _is_code(path)
    }
    return listed | sys.stdlib_module_names


def _is_code(path: Path) -> bool:
    return path.suffix in ("", ".py", ".so")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_LONGEST_CHAIN):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _is_raised_by_a_library(error: BaseException) -> bool:
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(files) and "-packages" in files[-1] and _packages_in(error)[-1] not in OUR_PACKAGES


def _packages_in(error: BaseException) -> list[str]:
    """Of the code that the error passed through, the innermost last."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames]
