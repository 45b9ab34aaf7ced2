"""Confine a process: Landlock for files, seccomp for the rest, and none of root's powers."""

import ctypes
import functools
import os
import struct
import sys
from pathlib import Path
from typing import Any

_PR_SET_PDEATHSIG, _PR_GET_SECCOMP, _PR_SET_SECCOMP = 1, 21, 22
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # the version of the format, and "this process"
_CAP_DAC_READ_SEARCH = 1 << 2
_SIGKILL = 9
_OWN_MAPS = "/proc/self/maps"
_CHILDREN_PER_RULESET = 100
_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def why_unconfinable() -> str | None:
    """Why this machine cannot confine student code and what to do about it, or None if it can."""
    if sys.platform != "linux":
        return "Confinement needs Linux. Grade in WSL2 on Windows, or in an Ubuntu virtual machine on macOS."
    import landlock

    try:
        ctypes.set_errno(0)  # the bindings take any earlier error for their own
        landlock.landlock_abi_version()
    except (OSError, ValueError):  # to word their error, the bindings parse a release such as 6.1.85+
        return (
            "This kernel does not offer Landlock. Use Linux 5.13 or later with `landlock` in its `lsm=` boot "
            "option and, in a container, Docker 23 or later. Many builds of Docker Desktop lack it: there, "
            "grade in WSL2 on Windows, or in an Ubuntu virtual machine on macOS, such as Lima's or Multipass's."
        )
    try:
        _call("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return "This kernel does not offer seccomp. Use your distribution's standard kernel."
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "The libseccomp library is missing. Install it, for example with `apt install libseccomp2`."
    return None


class Confinement:
    """Prepared for a scratch folder, then entered by each child that works in it."""

    def __init__(self, readable: list[Path], scratch: Path) -> None:
        from autograder.sandbox.guest import syscalls

        self._filter = syscalls.compiled_filter()
        self._placeholder = struct.pack("I", syscalls.OWN_PID)
        self._readable, self._scratch = readable, scratch
        self._import_folders = [folder for folder in sys.path if Path(folder).is_dir()]
        self._children = 0
        self._instructions = ctypes.create_string_buffer(self._filter)
        self._program = struct.pack("HP", len(self._filter) // 8, ctypes.addressof(self._instructions))
        self._kept = self._capability_needed()

    def prepare(self) -> None:
        """Call before each fork. Each child adds a rule of its own, so now and then we start afresh."""
        if self._children % _CHILDREN_PER_RULESET == 0:
            if self._children:
                os.close(self._rules._fd)
            self._build_rules()
        self._children += 1

    def _build_rules(self) -> None:
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)
        self._rules: Any = Ruleset()
        self._allow_reading = functools.partial(self._rules.allow, rules=FSAccess.READ_FILE)
        for path in filter(Path.exists, self._readable):
            listing = FSAccess.READ_DIR if path.is_dir() else FSAccess(0)
            self._rules.allow(path, rules=FSAccess.READ_FILE | listing)
        # `import` lists these. That shows the names of our files, if they lie there, but not their content.
        self._rules.allow(*self._import_folders, rules=FSAccess.READ_DIR)
        self._rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
        special = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_SYM
        self._rules.allow(self._scratch, rules=FSAccess.all() & ~(special | FSAccess.EXECUTE))

    def enter(self) -> None:
        _call("capset", _CAPABILITY_HEADER, struct.pack("6I", self._kept, self._kept, 0, 0, 0, 0))
        ctypes.set_errno(0)
        # scikit-learn finds its libraries in this file, which keeps its identity only while it is open.
        os.open(_OWN_MAPS, os.O_RDONLY)
        self._allow_reading(_OWN_MAPS)
        self._rules.apply()
        self._instructions.raw = self._filter.replace(self._placeholder, struct.pack("I", os.getpid()))
        _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._program, 0, 0)

    def _capability_needed(self) -> int:
        """Found by trying to read the libraries with none."""
        held = ctypes.create_string_buffer(24)
        _call("capget", _CAPABILITY_HEADER, held)
        _, permitted, inheritable, _, permitted_high, inheritable_high = struct.unpack("6I", held.raw)
        none_in_effect = struct.pack("6I", 0, permitted, inheritable, 0, permitted_high, inheritable_high)
        _call("capset", _CAPABILITY_HEADER, none_in_effect)
        try:
            for folder in self._import_folders:
                os.close(os.open(folder, os.O_RDONLY))
        except PermissionError:
            # Root is using a Python in somebody's private folder. Landlock still bounds what is read.
            if not permitted & _CAP_DAC_READ_SEARCH:
                raise
            return _CAP_DAC_READ_SEARCH
        finally:
            _call("capset", _CAPABILITY_HEADER, held)
        return 0


def die_with_parent() -> None:
    _call("prctl", _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)


def _call(function: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(argument) if isinstance(argument, int) else argument for argument in arguments]
    if getattr(_libc, function)(*words) < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
