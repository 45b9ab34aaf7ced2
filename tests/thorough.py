"""A test that repeats itself takes a fixed sample of its cases, and all of them under `make test-all`."""

import os

THOROUGH = os.environ.get("THOROUGH", "0") not in ("", "0")


def sample(few, *, of):
    return of if THOROUGH else few
