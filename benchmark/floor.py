"""The floor: a notebook's cells alone, in a warm interpreter. As a command, prints the seconds that they take."""

import io
import json
import statistics
import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt

ROUNDS = 15


def run_once(cells: list[str]) -> float:
    start = time.perf_counter()
    variables: dict[str, object] = {}
    for source in cells:
        exec(source, variables)
        for number in plt.get_fignums():
            plt.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")  # as Jupyter does
        plt.close("all")
    return time.perf_counter() - start


def main() -> None:
    plt.switch_backend("agg")
    nodes = json.loads(Path(sys.argv[1]).read_bytes())["cells"]
    cells = ["".join(node["source"]) for node in nodes if node["cell_type"] == "code"]
    print(statistics.median(run_once(cells) for _ in range(ROUNDS)))


if __name__ == "__main__":
    main()
