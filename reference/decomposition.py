"""R(f̂) − R* = [R(f̂) − R(f◇)] + [R(f◇) − R*]: estimation error plus approximation error."""

from dataclasses import dataclass

from reference.continuous import ContinuousPopulation
from reference.discrete import DiscretePopulation, Rule
from reference.losses import Loss

Population = ContinuousPopulation | DiscretePopulation


@dataclass(frozen=True)
class Decomposition:
    """The risks of f*, f◇ and f̂, and the gaps between them."""

    bayes_risk: float
    best_risk: float
    learnt_risk: float

    @property
    def approximation(self) -> float:
        return self.best_risk - self.bayes_risk

    @property
    def estimation(self) -> float:
        return self.learnt_risk - self.best_risk

    @property
    def excess(self) -> float:
        return self.learnt_risk - self.bayes_risk


def decompose(population: Population, learnt: Rule, degree: int, loss: Loss) -> Decomposition:
    """Splits the excess risk of `learnt`, a member of H = the polynomials of that degree."""
    best = population.best_polynomial(degree, loss)
    return Decomposition(
        population.bayes_risk(loss), population.risk(best, loss), population.risk(learnt, loss)
    )


def approximation_error(population: Population, degree: int, loss: Loss) -> float:
    """R(f◇) − R* for the polynomials of that degree, which no sample changes."""
    return population.risk(population.best_polynomial(degree, loss), loss) - population.bayes_risk(loss)
