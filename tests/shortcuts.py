"""Work that `make test` does not repeat. `make test-all` takes neither shortcut."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from autograder.system.digests import content_digest, files_under

HIDDEN_MODULES = Path(__file__).with_name("hidden_modules")


def hide_slow_modules():
    """From this process, and from those that it starts."""
    sys.path.insert(0, str(HIDDEN_MODULES))
    paths = [os.environ.get("PYTHONPATH"), str(HIDDEN_MODULES)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def proving_each_source_once():
    """`release` skips its proof of an assignment whose very files have already passed it in this process."""
    from autograder.services.release import require_sound

    passed = set()

    def prove(course, assignment, *arguments, **options):
        files = files_under(course.root / "source")
        key = (assignment.name, content_digest(files), repr(course.settings.limits))
        if key not in passed or course.data_folders:
            require_sound(course, assignment, *arguments, **options)
            passed.add(key)

    return patch("autograder.services.release.require_sound", prove)
