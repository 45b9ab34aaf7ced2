"""journeys.csv is invented."""

import numpy as np
import pandas as pd

from autograder import Exercise, read_table, vary

exercise = Exercise()


@exercise.data()
def draw(rng):
    return {
        "trips": vary(read_table("journeys.csv"), rng, rows=80, noise={"cost": 0.3}),
        "fares": pd.DataFrame({"mode": ["bus", "bike"], "fare": rng.uniform(1, 9, 2).round(2)}),
        "waits": np.array([*rng.uniform(1, 9, 4).round(1), np.nan]),
    }


@exercise.question(points=1, solution='typical = trips["minutes"].mean()')
def typical(trips):
    trips["cost"] = 0  # the next check must not see this
    return trips["minutes"].mean()


@exercise.question(points=1, solution="wait = np.nanmean(waits)")
def wait(waits):
    return np.nanmean(waits)
