"""Stock nbgrader's command line, forked from a process that has already spent the seconds to import it."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from nbgrader.apps.nbgraderapp import main


def nbgrader(room, *arguments, status=0):
    def run():
        os.chdir(room.root)
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        sys.argv = ["nbgrader", *map(str, arguments)]
        sys.stdout = sys.stderr = log
        main()

    with tempfile.TemporaryFile("w+", buffering=1) as log:
        process = multiprocessing.get_context("fork").Process(target=run)
        process.start()
        process.join()
        log.seek(0)
        output = log.read()
    assert process.exitcode == status, output
    return output
