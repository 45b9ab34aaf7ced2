"""Time riskgrader against unconfigured nbgrader. Exits with 1 if a score is wrong or a command fails."""

import argparse
import sys
import tempfile
from pathlib import Path

from autograder.cli.app import say, say_table, warn
from autograder.model.errors import Problem
from autograder.sandbox import why_unconfinable
from autograder.system.processors import cores
from benchmark.commands import compile_bytecode
from benchmark.report import HEADER, cells, scores_line, write_results
from benchmark.row import Row
from benchmark.rows import ROWS, Rows
from benchmark.timings import Timings


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmark", description=__doc__)
    picking = parser.add_mutually_exclusive_group()
    picking.add_argument("--quick", action="store_true", help="only the cost of each further submission")
    picking.add_argument("--only", nargs="+", choices=ROWS, metavar="ROW", help=f"among {', '.join(ROWS)}")
    parser.add_argument("--output", type=Path, default=Path("build/benchmark"), help="default: %(default)s")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of our classes")
    parser.add_argument("--sample", type=int, help="submissions for nbgrader; default: 5, or 4 with --quick")
    parser.add_argument("--rounds", type=int, default=2, help="of the row `released`; default: %(default)s")
    options = parser.parse_args()
    if not 0 < options.scale <= 100 or (options.sample is not None and options.sample < 2):
        parser.error("--scale must be above 0 and at most 100, and --sample at least 2")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> int:
    options = parse()
    if reason := why_unconfinable():
        warn(f"Error: the benchmark times grading with confinement on. {reason}")
        return 1
    if cores() < 2:
        warn("This machine has one core, so the rows for two cores run on one.")
    options.output.mkdir(parents=True, exist_ok=True)
    compile_bytecode()
    rows: list[Row] = []
    failed = False
    with tempfile.TemporaryDirectory(prefix="riskgrader-benchmark-") as scratch:
        timings = Timings(Path(scratch))
        timings.warm_up()
        measuring = Rows(
            timings, options.scale, options.sample or (4 if options.quick else 5), options.rounds
        )
        for name in ["marginal"] if options.quick else dict.fromkeys(options.only or ROWS):
            try:
                rows += ROWS[name](measuring)
            except Problem as problem:
                warn(f"Error: the row `{name}` was not measured. {problem}")
                failed = True
    if rows:
        write_results(options.output, rows, timings)
        say_table(HEADER, map(cells, rows))
        say("\n" + "\n".join(f"{row.measure}: {row.method}." for row in rows))
        say(f"\n{scores_line(timings)}\nresults.json, results.md and results.png are in {options.output}.")
    return int(failed or bool(timings.disagreements))


if __name__ == "__main__":
    sys.exit(main())
