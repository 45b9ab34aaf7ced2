from autograder import Sequel

from . import explore

exercise = Sequel(explore)


@exercise.question(points=1, solution='spent = trips["cost"].sum() + fares["fare"].sum()')
def spent(trips, fares):
    return sum(trips["cost"]) + sum(fares["fare"])
