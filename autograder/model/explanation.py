"""Why one answer lost points, as `feedback` found it. It changes no mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Explanation:
    message: str  # in the place of the verdict's; it gives nothing of the solution away
    cause: str = ""  # a short name; none for general advice or a raw error
    title: str = ""
    disclosure: str = ""  # the edit or the expected value, for when the assignment is closed
    repaired: str = ""  # the answer's source, with the edit made
    upholds_mistake: bool = True  # False if the mistake that grading named was a coincidence
    searched: bool = True  # False if no code could be run, so that it is tried again
