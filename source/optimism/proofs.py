"""What the simulations showed, proved for any population, loss and space."""

from autograder import Exercise

exercise = Exercise()
exercise.written("unbiased_proof", points=2)
exercise.written("optimism_proof", points=3)
