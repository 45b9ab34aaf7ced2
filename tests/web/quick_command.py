"""The command, but an upload is verified on one variant."""

from autograder.cli import main
from autograder.services import library

library.VARIANTS = 1
main()
