"""A pool of small exercises, each worth 3 points: the sum of some numbers (2), then their largest (1)."""

EXERCISE = """
from autograder import Exercise

exercise = Exercise()


@exercise.data()
def draw(rng):
    return {{"{x}": rng.uniform(1, 9, 6).round(3)}}


@exercise.question(points=2, solution="sum_{x} = {x}.sum()")
def sum_{x}({x}):
    return {x}.sum()


@exercise.question(points=1, solution="max_{x} = {x}.max()")
def max_{x}({x}):
    return {x}.max()
"""
TEMPLATE = """## Numbers {x}

::: data

::: question sum_{x} | The sum
Store it in `sum_{x}`.

::: question max_{x} | The largest
Store it in `max_{x}`.
"""


def write_pool(room, settings, exercises="abcd"):
    folder = room.root / "source" / "pool"
    folder.mkdir()
    for x in exercises:
        (folder / f"{x}.py").write_text(EXERCISE.format(x=x))
        (folder / f"{x}.en.md").write_text(TEMPLATE.format(x=x))
    (folder / "assignment.toml").write_text(f'title.en = "Pool"\nexercises = {list(exercises)}\n{settings}\n')


def exercises_of(room, student):
    """As their notebook shows them."""
    ids = {cell["id"] for cell in room.notebook("release", student, "pool")["cells"]}
    return [x for x in "abcde" if f"sum_{x}" in ids]
