"""Grade on Gradescope: `bundle` makes the autograder zip, and `run` is what grades there."""

FORMAT = 1
MANIFEST = "bundle.json"
