import random
from concurrent.futures import Future

import pytest

from autograder.grading.lanes import Lanes, lanes_needed
from autograder.model.limits import Limits
from autograder.sandbox import Failure, Job, Reply, Run

OUT_OF_TIME = [Reply(failure=Failure("timeout"))]


@pytest.mark.parametrize("seed", range(20))
def test_quick_jobs_all_end_while_slow_ones_never_do(seed):
    rng, running = random.Random(seed), []

    def submit(job):
        running.append((job, future := Future()))
        return future

    lanes = Lanes(submit, size := rng.randint(1, 4))
    orders = [(f"looper {n % 9}", "loop") for n in range(40)] + [(f"s{n}", f"s{n}") for n in range(30)]
    rng.shuffle(orders)
    asked = [(source, lanes.submit(owner, Job((Run(source),)))) for owner, source in orders]
    while True:
        lanes.advance()
        assert len(running) <= lanes_needed(size)
        hurried = [run for run in running if run[0].limits != Limits()]
        if not hurried:
            break
        running.remove(run := rng.choice(hurried))
        job, future = run
        future.set_result(
            OUT_OF_TIME if job.steps[0].source == "loop" else [Reply(value=job.steps[0].source)]
        )
    assert running
    assert all(job.gives_way for job, _ in running)
    for source, replies in asked:
        # The short limit is ours alone, so it must never be what a student is marked on.
        assert not replies.done() if source == "loop" else replies.result(0) == [Reply(value=source)]
