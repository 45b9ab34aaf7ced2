import pytest

from autograder.sandbox import Job, Limits, Pool, Run, why_no_r, why_unconfinable
from benchmark.commands import register_irkernel


@pytest.fixture(scope="session")
def _with_r():
    if reason := why_no_r() or why_unconfinable():
        pytest.skip(f"{reason} These tests also use r-cran-irkernel, r-cran-dplyr and r-cran-ggplot2.")


@pytest.fixture(scope="session")
def irkernel(_with_r, tmp_path_factory):
    """The environment in which Jupyter finds a stock IRkernel."""
    return register_irkernel(tmp_path_factory.mktemp("jupyter"))


@pytest.fixture(scope="session")
def private(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    (folder / "secret").write_text("kept from students")
    return folder


@pytest.fixture(scope="session")
def pool(_with_r, private):
    with Pool(1, hidden=[private], preload=["r:dplyr", "r:ggplot2"]) as pool:
        yield pool


@pytest.fixture(scope="session")
def run(pool):
    """Runs steps in R, where a string stands for a cell, and gives their replies."""

    def run(*steps, limits=None, **options):
        steps = tuple(Run(step) if isinstance(step, str) else step for step in steps)
        return pool.submit(Job(steps, limits=limits or Limits(), kernel="r", **options)).result()

    return run
