"""Load and exercise, once, what every R submission would otherwise pay for."""

import math
from collections.abc import Iterable
from pathlib import Path

from autograder.model.plain_data import Expression
from autograder.sandbox.guest.interpreter import Send
from autograder.sandbox.guest.r.session import Session
from autograder.sandbox.guest.r.steps import Steps
from autograder.sandbox.protocol import R_PACKAGE, Job, Read, Run

# R loads each function from disk at its first use. Nothing is drawn, since text would start threads.
_REHEARSAL = Job(
    (
        Run("x <- c(1, 2, 4, 8, 9); y <- rnorm(5) + runif(5); d <- data.frame(x = x, y = y)", ("x", "d")),
        Run("fit <- lm(y ~ poly(x, 2), d); predict(fit, d); coef(fit); residuals(fit); summary(fit); d"),
        Run(
            "median(x); var(x); sd(x); cov(x, y); quantile(x); table(x); tapply(x, x > 2, mean); combn(3, 2)"
        ),
        Run(
            "optimize(abs, c(-1, 1)); solve(diag(2)); outer(x, y); replicate(2, sample(x)); apply(d, 1, sum)"
        ),
        Run(
            "f <- function(x) {\n  for (i in seq_along(x)) if (i > 0) x[i] <- x[i]^2\n  stopifnot(x > 0)\n  x\n}"
        ),
        Run("for (i in 1:3) f(x)\nwarning('w')\nf(0)"),
        Run("g <- function(x, y) {\n  unname(coef(lm(y ~ x)))[[2]]\n}\nsapply(1:3, function(k) g(x, y))"),
        Run(
            "b <- 0\nwhile (b < 2 && TRUE) {\n  b <- b + sum(c(1, -x[1] * 2 / 4)); if (b > 9) break else next\n}"
        ),
        Run(
            "which.min(y); order(y); sort(y); cor(x, y); cbind(x, 1); round(y, 2); seq(0, 1, 0.5); ifelse(x > 1, 1, 0)"
        ),
        Run(
            "predict(lm(y ~ x + I(x^2), d), data.frame(x = 1)); aggregate(y ~ x, d, mean); factor(x); cut(x, 2)"
        ),
        Read("b"),
        Read("x"),
        Read("d", reader="read_table"),
        Read("f", ((Expression("1"),), (Expression("0"),))),
    ),
    kernel="r",
)


class R:
    def __init__(self) -> None:
        self.session = Session()

    def warm(self, preload: Iterable[str]) -> None:
        for name in preload:
            self.session.ask("preload", name.removeprefix(R_PACKAGE))
        self.steps(_REHEARSAL, Path.cwd(), math.inf, lambda _: None).run({})
        self.session.ask("reset")

    def rehearse(self, folder: Path) -> None:
        self.session.ask("tidy")  # or each child would soon collect, and so copy every page

    def steps(self, job: Job, folder: Path, room: float, send: Send) -> Steps:
        return Steps(self.session, job, folder, room, send)
