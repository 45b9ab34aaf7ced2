"""Cells behave as they do in Jupyter."""

import base64
import io
import json

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image

from autograder.sandbox import Expression, Read, Run

CELLS = [
    "%matplotlib inline\nimport numpy as np, matplotlib.pyplot as plt, asyncio, sys",
    "gpa = np.array([2.4, 2.8, 3.0, 3.3, 3.6, 3.9])\nsalary = np.array([52, 55, 60, 58, 66, 69])",
    "slope, intercept = np.polyfit(gpa, salary, 1)\nprint(f'{slope:.4f} é')\nintercept",
    "_ * 2",
    "slope;  # hidden",
    "from scipy.optimize import minimize_scalar\nminimize_scalar(lambda c: abs(salary - c).sum()).fun",
    "from IPython.display import Markdown\ndisplay(Markdown('**a**'), {'b': 1})\nprint(__name__)",
    "await asyncio.sleep(0, result=[1, 2])",
    "plt.scatter(gpa, salary)\nplt.show()",
    "plt.plot(gpa);",
    "print('before')\n[][1]\nprint('after')",
    "next(iter([]))",
    "def broken(:",
    "%%capture kept\nprint('quiet')",
    "kept.stdout",
    "for n in range(2):\n    n",
    "    indented = 3\n    indented",
    "print(In[-3], In[-1], _i, _ii, _iii, _i2, len(In))\n",
    "%precision 2\nnp.pi",
    "[float(slope), float(intercept)].__repr__()",
]


def gist(output):
    if output["output_type"] == "error":
        return output["ename"]
    if output["output_type"] == "stream":
        return output["name"], output["text"]
    data = {mime: mime == "image/png" or content for mime, content in output["data"].items()}
    return output["output_type"], data


def test_a_real_kernel_gives_the_same_outputs_and_values(run):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    nbclient.execute(notebook, kernel_name="python3", allow_errors=True, coalesce_streams=True)

    *replies, slope, intercept = run(*CELLS, Read("slope"), Read("intercept"))

    for cell, reply in zip(notebook.cells, replies, strict=True):
        assert list(map(gist, reply.outputs)) == list(map(gist, cell.outputs)), cell.source
    assert repr(repr([slope.value, intercept.value])) == notebook.cells[-1].outputs[0].data["text/plain"]
    for cell, reply in zip(notebook.cells, replies, strict=True):
        cell.outputs = nbformat.from_dict(reply.outputs)
    nbformat.validate(notebook)


@pytest.mark.parametrize(
    "line",
    [
        "!pip install numpy",
        "%pip install numpy",
        "%conda install numpy",
        "!ls",
        "files = !ls",
        "%ls",
        "%matplotlib widget",
        "%config InlineBackend.figure_format = 'retina'",
        "%load_ext autoreload\n%autoreload 2",
        "%time 1 + 1",
        "len?",
        "help(len)",
        "breakpoint()",
        "import os; os.system('ls')",
        "import sys; sys.stdout.close(); print(1)",
        "import matplotlib.pyplot as plt; plt.title(r'$\\nonsense$')",
        "import matplotlib.pyplot as plt; plt.title(r'$\\nonsense$'); plt.show()",
    ],
)
def test_habits_of_notebooks_cost_nothing(run, line):
    cell, answer = run(f"{line}\nanswer = 1", Read("answer"))
    assert (cell.failure, answer.value) == (None, 1)


@pytest.mark.parametrize("source", ["pip install numpy", "ls", "%%bash\necho 1", "", "# nothing"])
def test_cells_without_python_do_not_fail(run, source):
    assert run(source)[0].failure is None


def test_a_warning_is_only_output(run):
    (reply,) = run("import numpy as np\nprint('a')\nx = np.log(0)\nprint('b')")
    assert reply.failure is None
    assert [output["name"] for output in reply.outputs] == ["stdout", "stderr", "stdout"]
    assert "RuntimeWarning: divide by zero" in reply.outputs[1]["text"]


@pytest.mark.parametrize(
    ("source", "name", "place"),
    [
        ("x = 1\n\nx / 0", "ZeroDivisionError", (1, 3)),
        ("\n\n%ls\nx = (1 +* 2)", "SyntaxError", (1, 4)),
        ("if True:\n    a = 1\n  b = 2", "IndentationError", (1, 3)),
        ("x = 1\nreturn x", "SyntaxError", (1, 2)),
        ("x = 1\r\ny = z\r\n", "NameError", (1, 2)),
        ("x = 1\nf([1, 2, 3])", "ValueError", (0, 3)),
        ("def g(): return g()\ng()", "RecursionError", (1, 1)),
        ("x = 1\nraise ValueError('\\ud800' * 10**6)", "ValueError", (1, 2)),
    ],
)
def test_a_failure_names_the_students_innermost_line(run, source, name, place):
    _, reply = run("import numpy as np\ndef f(x):\n    return np.mean(np.ones(2) + x)", source)
    assert (reply.failure.kind, reply.failure.step, reply.failure.line) == ("exception", *place)
    assert reply.failure.name == name
    assert reply.outputs[-1]["output_type"] == "error"


@pytest.mark.parametrize("line", ["print(n)", "print('\\0\\n\"é')"])
def test_a_million_printed_lines_are_cut(run, line):
    source = f"for n in range(10**6): {line}\nimport matplotlib.pyplot as plt\nplt.plot([1]);"
    cell, answer = run(source, Read("n"))
    text, figure, notice = cell.outputs
    assert 90_000 < len(json.dumps(text["text"], ensure_ascii=False).encode()) <= 100_002
    assert "image/png" in figure["data"]
    assert "output cut" in notice["text"]
    assert (cell.failure, answer.value) == (None, 999_999)


def test_images_are_capped_per_cell_and_outputs_per_notebook(run):
    image = "display({'image/png': bytes(300_000)}, raw=True)\n"
    first, second = run(image * 3, image * 2, images_mb=1, notebook_mb=1)
    assert [output["output_type"] for output in first.outputs] == ["display_data", "display_data", "stream"]
    assert ["output cut" in output["text"] for output in second.outputs] == [True]


def test_a_legend_beside_the_axes_is_not_cut_off(run):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2], label='long ' * 8)\n"
    replies = run(plot + "plt.legend();", plot + "plt.legend(loc=(1.05, 0));")
    inside, beside = (
        Image.open(io.BytesIO(base64.b64decode(reply.outputs[0]["data"]["image/png"]))) for reply in replies
    )
    assert 500 < inside.width < 640 < beside.width


def test_a_name_is_read_until_it_is_settled(run):
    replies = run(Read("a"), "a = ...", Read("a"), "a = 1", Read("a"), "a = 2", Read("a"))
    reads = [(reply.value, reply.skipped) for reply in replies[::2]]
    assert reads == [(None, False), (None, False), (1, False), (None, True)]


def test_a_function_that_lacks_a_later_helper_is_called_again(run):
    read = Read("f", ((3,),))
    _, early, _, late, last = run("def f(x): return g(x)", read, "def g(x): return -x", read, read)
    assert (early.failure.name, late.returned, last.skipped) == ("NameError", [-3], True)


def test_each_call_gets_its_own_arguments(run):
    data, square = np.array([1.0, 2.0]), Expression("lambda x: np.square(x)")
    calls = ((data, square), (data, square), ("text", square))
    _, reply = run("np = None\ndef f(x, g):\n    x += 1\n    return g(x)", Read("f", calls))
    assert reply.returned == [[4, 9], [4, 9]]
    assert (reply.failure.name, reply.failure.line) == ("TypeError", 3)


def test_a_huge_value_is_not_sent(run):
    assert run("x = [[0.123456] * 500] * 500", Read("x"))[1].value == {"type": "oversized"}


def test_the_first_cell_to_change_watched_data_is_named(run):
    data = Run("import numpy as np\nx, y = np.array([2, 1, np.nan]), ['b', 'a']", watch=("x", "y"))
    replies = run(data, "x = list(x)", "y.sort()", "x[0] = 0; y.pop()", data, "del x")
    assert [reply.changed for reply in replies] == [(), (), ("y",), ("x",), (), ("x",)]


def test_unseeded_randomness_derives_from_the_job(run):
    source = """import random, numpy as np
from scipy import stats
draws = [random.random(), random.Random().random(), np.random.rand(), np.random.default_rng().random(),
         np.random.default_rng().random(), np.random.RandomState().rand(), stats.norm.rvs(),
         int(np.random.SeedSequence().generate_state(1)[0])]
random.seed(); np.random.seed(None)
draws += [random.random(), np.random.rand()]
seeded = [random.Random(1).random(), np.random.default_rng(1).random()]"""
    first, again, other = (run(source, Read("draws"), Read("seeded"), seed=seed) for seed in (1, 1, 2**200))
    assert first == again
    assert len({*first[1].value, *other[1].value}) == 20
    assert first[2].value == [0.13436424411240122, np.random.default_rng(1).random()]


def test_files_beside_the_notebook_are_usable_and_shadow_nothing(run):
    files = {
        "helper.py": b"k = 5",
        "data/a.csv": b"1,2",
        "numpy.py": b"1 / 0",
        "wave.py": b"1 / 0",
        "../outside": b"",
    }
    source = """import helper, numpy, wave, os
x = [helper.k, numpy.loadtxt('data/a.csv', delimiter=','), os.path.exists('../outside')]
mode = os.environ['NBGRADER_EXECUTION']"""
    _, x, mode = run(source, Read("x"), Read("mode"), files=files)
    assert (x.value, mode.value) == ([5, [1, 2], 0], "autograde")
