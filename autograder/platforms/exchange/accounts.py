"""Students' Unix accounts, and files that only one of them can open."""

import os
import subprocess
from pathlib import Path

from autograder.language.message import Message
from autograder.model.errors import Problem


def uid_of(student: str) -> int | None:
    if os.name != "posix":
        raise Problem(Message("exchange.windows"))
    import pwd

    try:
        return pwd.getpwnam(student).pw_uid
    except KeyError:
        return None


def reserve(path: Path, uid: int, *, group: bool) -> None:
    """Let this account read the path, and shut out all others but its owner and, if `group`, its group."""
    entries = f"u::rwX,g::{'rwX' if group else '-'},o::-,u:{uid}:rX"
    try:
        subprocess.run(["setfacl", "--set", entries, "--", path], check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise Problem(Message("exchange.no-setfacl")) from None
    except subprocess.CalledProcessError as error:
        raise Problem(Message("exchange.no-acl", path=path, stderr=error.stderr.strip())) from None
