"""A cell that the grader compiled gives just what the sandbox makes of its text."""

import random

import pytest

from autograder.sandbox import Read, Run
from autograder.sandbox.compiling import precompile

PLAIN_PYTHON = [
    "import math, absent_package as absent, numpy as np\nx = math.pi",
    "x = 2\nprint(x)\nround(x / 3, 2)",
    "abs(-3);  # hidden",
    "y = absent.mean([1])\nz = 4",
    "assert y == 1\nprint('after')",
    "y = 1",
    "def f(a: int):\n    'Its text'\n    return 1 / a\nprint(f.__doc__, f.__annotations__)",
    "print('before')\nf(0)\nprint('after')",
    "table = open('/content/absent.csv').read()\nprint(len(table))",
    "next(iter([]))",
    "len('a')\nlen('bc')",
    "import inspect\nprint(inspect.getsource(f), In[-2], _i)",
    "# nothing",
]
FOR_THE_SHELL = [
    "%precision 2",
    "ls -l",
    "def broken(:",
    "assert (1 == 2, 'a warning')",
    "from __future__ import annotations",
    "import asyncio\nawait asyncio.sleep(0)",
    "try:\n    import absent_too\nexcept ImportError:\n    pass",
    "for n in {8, 0}:\n    print(n)",
    "x = 1\r\nprint(x)",
    "x = '\0'",
]
SHOW_ALL = "get_ipython().ast_node_interactivity = 'all'"


def test_only_plain_python_is_compiled():
    assert all(precompile(cell, 0) for cell in PLAIN_PYTHON)
    assert not any(precompile(cell, 0) for cell in FOR_THE_SHELL)


@pytest.mark.parametrize("seed", range(12))
def test_the_replies_are_the_same(run, seed):
    cells = [*PLAIN_PYTHON, *FOR_THE_SHELL, SHOW_ALL]
    if seed:
        cells = random.Random(seed).sample(cells, len(cells))
    reads = [Read(name) for name in ("x", "y", "z", "table")]
    compiled = [Run(cell, compiled=precompile(cell, step)) for step, cell in enumerate(cells)]
    assert run(*compiled, *reads) == run(*cells, *reads)


def test_the_code_runs_unless_another_python_made_it(run):
    code = precompile("print('code')", 0)
    replies = run(Run("print('text')", compiled=code), Run("print('text')", compiled=b"\0" + code[1:]))
    assert [reply.outputs[0]["text"] for reply in replies] == ["code\n", "text\n"]


def test_a_crash_is_replayed_up_to_its_statement(run):
    cell = "x = 1\nimport os\nos.abort()\nx = 2"
    crash, read = run(Run(cell, compiled=precompile(cell, 0)), Read("x"))
    assert (crash.failure.kind, crash.failure.line, read.value) == ("crash", 3, 1)


def test_the_bytes_do_not_depend_on_what_else_holds_the_constants():
    cell = "assert name == 'a_word' and size == 12345"
    first = precompile.__wrapped__(cell, 0)
    held = compile(cell, "<cell 0>", "exec")
    assert "a_word" in held.co_consts
    assert precompile.__wrapped__(cell, 0) == first
