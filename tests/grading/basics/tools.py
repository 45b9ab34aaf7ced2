from autograder import Exercise

exercise = Exercise()


@exercise.function(
    points=1,
    inputs=lambda rng: [(3, [1, 5, 9]), (7, [1, 5, 9]), (42, [1, 5, 9]), (0, [])],
    solution="def search(x, values):\n    return sum(value < x for value in values)",
)
def search(x, values):
    return sum(value < x for value in values)


@exercise.function(
    points=1,
    inputs=lambda rng: [([3, 1, 3, 2],), ([5, 5, 5],), ([4, 2, 4, 2, 7],)],
    solution="def distinct(values):\n    return list(dict.fromkeys(values))",
)
def distinct(values):
    return list(dict.fromkeys(values))


@exercise.function(
    points=1,
    inputs=lambda rng: [([9, 14, 4, 25], 2), ([1, 8, 3], 1), ([6, 2, 7], 3)],
    solution="def top(values, k):\n    return sorted(values, reverse=True)[:k]",
)
def top(values, k):
    return sorted(values, reverse=True)[:k]


@exercise.function(
    points=1,
    inputs=lambda rng: [("May", ["May", "June"]), ("June", ["May"]), ("July", ["July", "July"])],
    solution="def once(month, months):\n    return months.count(month) == 1",
)
def once(month, months):
    return months.count(month) == 1


@exercise.function(
    points=1,
    inputs=lambda rng: [([10, 14],), ([3, 4, 11],), ([20, 22, 27],)],
    solution="def average(values):\n    return sum(values) / len(values)",
)
def average(values):
    return sum(values) / len(values)


@exercise.function(
    points=1,
    inputs=lambda rng: [([1, 2],), ([3, 4, 9],)],
    solution="def centre(values):\n    return np.mean(values)",
)
def centre(values):
    return sum(values) / len(values)
