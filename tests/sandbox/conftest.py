import pytest

from autograder.sandbox import Job, Limits, Pool, Run, why_unconfinable


@pytest.fixture(scope="session")
def pool():
    with Pool(2, confined=why_unconfinable() is None) as pool:
        yield pool


@pytest.fixture
def run(pool):
    """Run steps, where a string stands for a cell, and give their replies."""

    def run(*steps, seed=0, files=None, **limits):
        steps = tuple(Run(step) if isinstance(step, str) else step for step in steps)
        return pool.submit(Job(steps, seed, files or {}, Limits(**limits))).result(timeout=300)

    return run
