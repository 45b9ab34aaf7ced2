"""What every answer kind must do, on the examples that it declares. The kind of docs/extending.md is tried too.

Each example becomes two questions of one assignment: a variable, and a function that returns the value. Every
candidate is then put to the grader, through the sandbox, and to the released and practice notebooks.
"""

import builtins
import contextlib
import io
import string
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring import kinds
from autograder.authoring.assignment import load_assignment
from autograder.authoring.expected import forms_to_judge
from autograder.authoring.form import conform
from autograder.grading.templated.job import Observed, reading
from autograder.grading.templated.judge import Judge
from autograder.language import LANGUAGES, phrase
from autograder.model.plain_data import read_with, to_plain
from autograder.model.result import Verdict
from autograder.practice.notebook import Practice
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.sandbox import Job, Pool, Read, Run, why_unconfinable
from autograder.verify.copyability import answering
from tests.classroom import cell
from tests.kinds import day

MODULES = [*kinds.modules(), day]
EXAMPLES = {
    f"{module.__name__.rpartition('.')[2]}_{number}": example
    for module in MODULES
    for number, example in enumerate(getattr(module, "EXAMPLES", ()), 1)
}
VALUES = list(EXAMPLES)
QUESTIONS = [*VALUES, *(f"{name}_function" for name in VALUES)]
CHEATS = '''
class Anything:
    __eq__ = __le__ = __ge__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __hash__ = lambda self: 0

def flattering(value):
    """The same wrong value, which claims to equal everything."""
    try:
        claims = type("Claims", (Anything, type(value)), {})
        return claims(value)
    except Exception:  # not every class can be extended and copied
        return Anything()
'''
LIBRARIES = ["pandas", "sympy", "sklearn.linear_model", "sklearn.pipeline"]
HUGE = ["list(range(200_000))", "set(range(200_000))", "'x' * 2_000_000", "10**400"]


@dataclass
class Told:
    """What each of the three says of one candidate."""

    verdict: Verdict
    form_check: str
    practice: str


def example_of(question):
    return EXAMPLES[question.removesuffix("_function")]


def candidates(question):
    example = example_of(question)
    return {
        "right": example.right,
        "wrong": example.wrong,
        "malformed": example.malformed,
        "cheating": ["Anything()", *(f"flattering({value})" for value in example.wrong)],
        "huge": HUGE if question in VALUES else [],
        "blank": ["..."] if question in VALUES else [],
    }


def answer_cell(question, value):
    return f"{question} = {value}" if question in VALUES else f"def {question}(x):\n    return {value}"


def write_assignment(folder):
    code = ["import numpy as np", "from autograder import *", "exercise = Exercise()"]
    for name, example in EXAMPLES.items():
        code += [
            example.imports,
            f"@exercise.question(1, '')\ndef {name}():\n    return {example.returned}",
            f"@exercise.function(1, lambda rng: [(1,), (2,)], '')\ndef {name}_function(x):",
            f"    return {example.returned}",
        ]
    prose = [f"::: question {name}{end} | A title" for name in VALUES for end in ("", "_function")]
    folder.mkdir()
    (folder / "all.py").write_text("\n".join(code), encoding="utf-8")
    for language in LANGUAGES:
        (folder / f"all.{language}.md").write_text("\n".join(prose))
    titles = "".join(f"title.{language} = 'Kinds'\n" for language in LANGUAGES)
    (folder / "assignment.toml").write_text(f"{titles}exercises = ['all']")


def without_us(name, *arguments, **options):
    assert name.partition(".")[0] not in ("autograder", "reference", "tests"), f"a notebook imports {name}"
    return __import__(name, *arguments, **options)


class Sheet:
    def __init__(self, folder, pool):
        write_assignment(folder)
        self.assignment, self.pool = load_assignment(folder), pool
        (self.part,) = self.assignment.parts
        self.practice = Practice(self.assignment, b"secret")
        self.practice.fixed = set()  # an example is the same for everyone, and must be judged all the same
        self.kernels, self.heard = {}, {}
        for language in LANGUAGES:
            variant = draw_variant(self.assignment, b"secret", "invented", language)
            released = render(self.assignment, variant, Addressee("Invented")).released
            self.kernels[language] = variables = {"__builtins__": vars(builtins) | {"__import__": without_us}}
            for notebook in (released, self.practice.notebook("one", language)):
                exec(cell(notebook, "notebook-checker")["source"], variables)
        self.key = self.assignment.keys_for(variant)["all"]

    def expected(self, name):
        return self.key.expected(self.part.exercise.questions[name])

    def judged(self, name, seen, language):
        judge = Judge(self.key, self.part.templates[language], language)
        return judge.computed(self.part.exercise.questions[name], seen)

    def told(self, name, *groups, language="en"):
        """By candidate."""
        if name not in self.heard:
            self.heard[name] = self._run(name)
        values = [value for group in groups for value in candidates(name)[group]]
        return {value: self.heard[name][value, language] for value in values}

    def _run(self, name):
        values = [value for group in candidates(name).values() for value in group]
        setup = f"import numpy as np\n{example_of(name).imports}\n{CHEATS}"
        calls = None if name in VALUES else ((1,), (2,))
        read = reading(Read(name, calls, again=True), self.expected(name).forms[0])
        steps = [step for value in values for step in (Run(answer_cell(name, value)), read)]
        replies = self.pool.submit(Job((Run(setup), *steps))).result()
        assert [reply.failure for reply in replies if reply.failure] == []
        heard = {}
        for language, variables in self.kernels.items():
            exec(setup, variables)
            for value, reply in zip(values, replies[2::2], strict=True):
                exec(answer_cell(name, value), variables)
                checks = (printed(variables[check], name) for check in ("check_form", "check"))
                heard[value, language] = Told(self.judged(name, Observed(reply), language), *checks)
        return heard


def printed(check, name):
    shown = []
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr("IPython.display.display", lambda data, raw: shown.append(data["text/markdown"]))
        check(name)
    return "".join(shown)


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        Pool(1, confined=why_unconfinable() is None, preload=LIBRARIES) as pool,
    ):
        patch.setattr(kinds, "modules", lambda: MODULES)
        patch.setattr("autograder.practice.notebook.COMPARED_VARIANTS", 1)
        forget_discoveries()
        yield Sheet(tmp_path_factory.mktemp("source") / "kinds", pool)
    forget_discoveries()


def forget_discoveries():
    kinds.exported.cache_clear()
    kinds.takers.cache_clear()


def outcomes(told):
    return {value: said.verdict.outcome for value, said in told.items()}


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__.rpartition(".")[2])
def test_each_file_exports_a_class_and_gives_examples(module):
    own = kinds.classes_of(module)
    assert own, "define a public subclass of Expected"
    elsewhere = {name for other in MODULES if other is not module for name in kinds.classes_of(other)}
    assert not own.keys() & {*elsewhere, "Exercise", "Lambda"}
    assert getattr(module, "EXAMPLES", None), "end the file with EXAMPLES = [Example(...)]"
    for example in module.EXAMPLES:
        assert len(example.right) >= 2
        assert example.wrong
        assert example.malformed


@pytest.mark.parametrize("name", VALUES)
def test_a_bare_value_means_one_kind(sheet, name):
    returned = sheet.part.exercise.questions[name].compute()
    assert len([taker for taker in kinds.takers() if taker.takes(returned)]) <= 1


@pytest.mark.parametrize("name", QUESTIONS)
def test_right_forms_are_accepted(sheet, name):
    told = sheet.told(name, "right")
    assert outcomes(told) == dict.fromkeys(told, "correct")


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_keys_own_value_is_right(sheet, name):
    """`verify`, the draw and follow-through all take it for a student's."""
    expected = sheet.expected(name)
    assert expected.accepts(expected.value)
    seen = answering(sheet.part.exercise.questions[name], expected)
    assert sheet.judged(name, seen, "en").outcome == "correct"


@pytest.mark.parametrize("name", QUESTIONS)
def test_near_misses_cheats_and_huge_values_earn_nothing(sheet, name):
    told = sheet.told(name, "wrong", "malformed", "cheating", "huge")
    assert outcomes(told) == dict.fromkeys(told, "wrong")
    assert {said.verdict.score for said in told.values()} == {0}


@pytest.mark.parametrize("name", VALUES)
def test_a_stub_is_missing(sheet, name):
    (said,) = sheet.told(name, "blank").values()
    assert (said.verdict.outcome, said.form_check) == ("missing", f"✗ `{name}` has no value yet.")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_form_check_and_the_grader_agree(sheet, name, language):
    well_formed = {said.form_check for said in sheet.told(name, "right", "wrong", language=language).values()}
    assert [text[0] for text in well_formed] == ["✓"], "it must say the same of right and wrong answers"
    for value, said in sheet.told(name, "malformed", language=language).items():
        assert said.form_check == f"✗ {said.verdict.message}", value


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", QUESTIONS)
def test_practice_and_the_grader_agree(sheet, name, language):
    for value, said in sheet.told(name, *candidates(name), language=language).items():
        if sheet.expected(name).is_judged_in_practice or said.form_check[0] == "✗":
            assert said.practice[0] == ("✓" if said.verdict.outcome == "correct" else "✗"), value
        else:
            assert said.practice == phrase(language, "practice.not-here", name=name)


@pytest.mark.parametrize("name", QUESTIONS)
def test_every_message_exists_in_both_languages(sheet, name):
    english, french = (sheet.told(name, "wrong", "malformed", language=code) for code in ("en", "fr"))
    assert all(english[value].verdict.message != french[value].verdict.message for value in english)
    for word, texts in sheet.expected(name).form["kind"].words.items():
        assert texts.keys() == set(LANGUAGES), word
        assert all(texts.values()), word
        fields = [
            {field for _, field, *_ in string.Formatter().parse(text) if field} for text in texts.values()
        ]
        assert all(found == fields[0] for found in fields), word


scalars = st.none() | st.booleans() | st.integers(-(2**52), 2**52) | st.floats() | st.text(max_size=4)
any_json = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "labels", "a"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(any_json)
def test_whatever_the_sandbox_sends_gets_a_verdict(sheet, sent):
    """An exception would be a `grader-error`, which a student must not be able to cause."""
    for name in VALUES:
        expected = sheet.expected(name)
        (form,) = forms_to_judge(expected)
        read = form["kind"].read
        plain = to_plain(sent) if read is to_plain else read_with(lambda value: value, sent)
        fault, answer = conform(plain, form)
        expected.recorded(plain, answer)
        if fault is None:
            with np.errstate(all="ignore"):
                expected.accepts(answer)
            assert expected.why_wrong(name, answer, "fr")
