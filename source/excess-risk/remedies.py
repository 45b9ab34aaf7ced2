"""What more data, a richer space and a new variable do to the two errors and to R*."""

from autograder import Choice, Exercise

exercise = Exercise()


def effects(approximation, estimation, bayes_risk):
    return Choice([approximation, estimation, bayes_risk], among=["down", "same", "up", "depends"])


@exercise.question(points=1, solution='more_data = ["same", "down", "same"]')
def more_data():
    return effects("same", "down", "same")


@more_data.mistake(credit=0.25)
def errors_swapped():
    return effects("down", "same", "same")


@more_data.mistake(credit=0.5)
def floor_moves():
    return effects("same", "down", "down")


@exercise.question(points=1, solution='richer_space = ["down", "up", "same"]')
def richer_space():
    return effects("down", "up", "same")


@richer_space.mistake(credit=0.25)
def errors_swapped():
    return effects("up", "down", "same")


@richer_space.mistake(credit=0.5)
def floor_moves():
    return effects("down", "up", "down")


@exercise.question(points=1, solution='new_variable = ["depends", "up", "down"]')
def new_variable():
    return effects("depends", "up", "down")


@new_variable.mistake(credit=0.5)
def floor_forgotten():
    return effects("down", "up", "down")


@new_variable.mistake(credit=0.25)
def floor_stays():
    return effects("depends", "up", "same")
