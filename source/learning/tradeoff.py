"""The number of neighbours that balances variance against bias, as a formula."""

from fractions import Fraction

from autograder import Exercise

FIFTH = Fraction(1, 5)

exercise = Exercise()
exercise.given("symbols", 'import sympy as sp\n\nk, n, b, sigma = sp.symbols("k n b sigma", positive=True)')


def symbols():
    import sympy as sp

    return sp.symbols("k n b sigma", positive=True)


@exercise.question(points=1, solution="local_excess = sigma**2 / k + (b * (k / n) ** 2) ** 2")
def local_excess():
    k, n, b, sigma = symbols()
    return sigma**2 / k + b**2 * k**4 / n**4


@local_excess.mistake(credit=0.25)
def bias_not_squared():
    k, n, b, sigma = symbols()
    return sigma**2 / k + b * k**2 / n**2


@local_excess.mistake(credit=0.25)
def noise_not_averaged():
    k, n, b, sigma = symbols()
    return sigma**2 + b**2 * k**4 / n**4


@local_excess.mistake(credit=0.5)
def floor_left_in():
    k, n, b, sigma = symbols()
    return sigma**2 + sigma**2 / k + b**2 * k**4 / n**4


@exercise.question(points=1, solution="best_k = sp.solve(sp.diff(local_excess, k), k)[0]")
def best_k():
    _, n, b, sigma = symbols()
    return (sigma**2 * n**4 / (4 * b**2)) ** FIFTH


@best_k.mistake(credit=0.5)
def terms_made_equal():
    _, n, b, sigma = symbols()
    return (sigma**2 * n**4 / b**2) ** FIFTH
