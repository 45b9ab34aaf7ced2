"""The mathematics of the two chapters, empirical risk and the Bayes machine, on NumPy and SciPy."""

from reference.absolute import least_absolute, least_absolute_lines
from reference.constants import Interval, best_constant, median_interval, modes
from reference.continuous import ContinuousPopulation, textbook_population
from reference.decomposition import Decomposition, approximation_error, decompose
from reference.descent import descent_path, gradient_descent, largest_stable_rate, risk_gradient
from reference.discrete import DiscretePopulation
from reference.hypotheses import Fit, Hypothesis, line, polynomial
from reference.losses import Loss, constant_risks, empirical_risk, l1_loss, l2_loss, zero_one_loss
from reference.neighbours import Neighbours, nearest_neighbours
from reference.noise import GaussianNoise, LogNormalNoise
from reference.simulation import LearntRisks, Spread, fixed_risk_spread, learnt_risks
from reference.squares import least_squares, sxx, sxy

__all__ = [
    "ContinuousPopulation",
    "Decomposition",
    "DiscretePopulation",
    "Fit",
    "GaussianNoise",
    "Hypothesis",
    "Interval",
    "LearntRisks",
    "LogNormalNoise",
    "Loss",
    "Neighbours",
    "Spread",
    "approximation_error",
    "best_constant",
    "constant_risks",
    "decompose",
    "descent_path",
    "empirical_risk",
    "fixed_risk_spread",
    "gradient_descent",
    "l1_loss",
    "l2_loss",
    "largest_stable_rate",
    "learnt_risks",
    "least_absolute",
    "least_absolute_lines",
    "least_squares",
    "line",
    "median_interval",
    "modes",
    "nearest_neighbours",
    "polynomial",
    "risk_gradient",
    "sxx",
    "sxy",
    "textbook_population",
    "zero_one_loss",
]
