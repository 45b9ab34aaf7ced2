"""Do what the task after a saved mark does, without the pauses that the server gives it."""

import os
import sys
from pathlib import Path

from autograder.model.course import Course
from autograder.services.following import follow

if __name__ == "__main__":
    parent = os.getppid()
    while os.getppid() == parent:
        if failure := follow(Course(Path.cwd()), sys.argv[1]).failure:
            raise failure
