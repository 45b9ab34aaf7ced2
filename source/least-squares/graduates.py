"""The graduates of this assignment: the chapter's six, and a draw of others like them."""

import reference

TEXTBOOK_GPA = [2.4, 2.8, 3.0, 3.3, 3.6, 3.9]
TEXTBOOK_SALARY = [52, 55, 60, 58, 66, 69]


def draw_gpa(rng, size):
    """One in each equal slice of the range, in random order, so that no sample is bunched."""
    return (2.1 + 1.9 * (rng.permutation(size) + rng.uniform(0.1, 0.9, size)) / size).round(2)


def draw_salary(rng, gpa):
    """The noise is made orthogonal to lines, so that even a small sample has a believable fit."""
    noise = reference.least_squares(gpa, rng.normal(size=gpa.size)).residuals
    trend = rng.uniform(18, 48) + rng.uniform(6, 17) * gpa
    return (trend + rng.uniform(1.8, 5) * noise / noise.std()).round(1)
