"""Why a submission cannot be graded as it is."""

from autograder.model.result import Cause


class Unreadable(Exception):
    """The submission cannot be graded as it is. The text gives the file, the cause and the next step."""

    def __init__(self, cause: Cause, text: str):
        super().__init__(text)
        self.cause = cause
