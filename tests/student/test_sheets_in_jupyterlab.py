"""Every bundled assignment, as real JupyterLab shows and runs it.

The browser is slow, so it opens each kind of notebook in one language, and the sheets take turns. A sheet's
statements are still seen in both, since its practice notebook is in the other language. IPython alone runs that
language's released and solved notebooks. By default the browser opens one sheet, and IPython runs them all.
"""

import json
import re
import unicodedata
from unittest.mock import patch

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from tests.classroom import code, prose
from tests.student import kernel
from tests.student.lab import jupyterlab
from tests.thorough import sample

NAMES = ["losses", "least-squares", "optimism", "bayes-risk", "excess-risk", "learning"]
IN_BROWSER = sample(["losses"], of=NAMES)
ALARMS = {"en": "data are no longer as given", "fr": "données ne sont plus celles"}

# Opens a notebook, chooses Run All, and waits until every cell has run and every formula is typeset.
RUN_ALL = """async path => {
  const panel = await jupyterapp.commands.execute('docmanager:open', {path});
  await panel.context.ready;
  await panel.sessionContext.ready;
  await panel.sessionContext.session.kernel.info;
  await jupyterapp.commands.execute('notebook:run-all-cells');
  window.shown = panel;
}"""
TYPESET = """() => shown.content.widgets.every(cell => cell.model.type != 'markdown' || cell.node.querySelector(
  '.jp-RenderedMarkdown > *')) && ![...shown.node.querySelectorAll('.jp-RenderedMarkdown :is(p, li, td, th)')]
  .some(node => [...node.childNodes].some(child => child.nodeType == 3 && child.data.includes('$')))"""
READ = """() => {
  const all = selector => [...shown.node.querySelectorAll(selector)];
  const withoutCode = node => {
    const copy = node.cloneNode(true);
    copy.querySelectorAll('mjx-container, code').forEach(part => part.remove());
    return copy.textContent;
  };
  const texts = nodes => nodes.map(node => node.textContent);
  return {
    prose: all('.jp-RenderedMarkdown').map(withoutCode).join('\\n'),
    formulas: all('mjx-container').map(node => node.querySelector('math').innerHTML),
    outputs: texts(all('.jp-OutputArea-output')).join('\\n'),
    errors: texts(all('[data-mime-type="application/vnd.jupyter.stderr"], [data-mime-type$="error"]')),
    not_run: shown.content.widgets.filter(cell => cell.model.type == 'code' && !cell.model.executionCount).length,
    images: all('.jp-RenderedMarkdown img').map(image => image.naturalWidth),
  };
}"""
CLOSE = "async () => { await shown.sessionContext.shutdown(); shown.dispose(); }"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("student")


@pytest.fixture(scope="module")
def run_all(home, browser):
    """Gives what the student sees after Run All."""
    with jupyterlab(home) as address:
        page = browser.new_page(viewport={"width": 1100, "height": 1400})
        page.set_default_timeout(120_000)
        page.goto(address())
        page.wait_for_function("window.jupyterapp")
        page.evaluate("jupyterapp.restored.then(() => null)")

        def run(file, notebook):
            (home / file).write_text(json.dumps(notebook))
            page.evaluate(RUN_ALL, file)
            page.wait_for_function(TYPESET, polling=100)
            seen = page.evaluate(READ)
            page.evaluate(CLOSE)
            return seen

        yield run
        page.close()


@pytest.fixture(scope="module")
def room(new_classroom):
    room = new_classroom()
    for language in ALARMS:
        room.enrol(language, language=language)
    return room


@pytest.fixture(scope="module", params=IN_BROWSER)
def name(request, room):
    with patch("autograder.verify.proof.LEAK_VARIANTS", 0):  # tests/course searches these sheets for leaks
        room.run("release", request.param)
    return request.param


@pytest.fixture
def language(name):
    return list(ALARMS)[NAMES.index(name) % 2]


@pytest.fixture
def other_language(language):
    (other,) = ALARMS.keys() - {language}
    return other


def words_in(mathml):
    """Runs of six letters or more, each set as a variable of its own: prose that was taken for a formula."""
    runs = re.findall(r"(?:<mi[^>]*>[^\W\d]</mi>){6,}", unicodedata.normalize("NFKC", mathml))
    return [re.sub("<.*?>", "", run) for run in runs]


def flaws(seen):
    found = [f"error: {error}" for error in seen["errors"]]
    found += [f"bad formula: {mathml}" for mathml in seen["formulas"] if re.search('merror|"red"', mathml)]
    found += [f"words in a formula: {word}" for mathml in seen["formulas"] for word in words_in(mathml)]
    found += [
        f"raw: {raw}"
        for raw in re.findall(r".{0,30}(?:\\|(?<!k)\$|[_^]\{|\*\*|<span|<<).{0,30}", seen["prose"])
    ]
    if seen["not_run"]:
        found.append(f"{seen['not_run']} cells did not run")
    if not all(seen["images"]):
        found.append("a figure does not show")
    return found


def test_the_checks_notice_what_goes_wrong(run_all, room):
    room.run("release", "quiz")
    notebook = room.notebook("release", "en", "quiz")
    notebook["cells"][:0] = [prose(r"5 k\$ against another 6 k\$, $\nonsense$ and \alpha"), code("1 / 0")]
    kinds = {flaw.partition(":")[0] for flaw in flaws(run_all("flawed.ipynb", notebook))}
    assert kinds > {"error", "bad formula", "words in a formula", "raw"}


def test_an_untouched_notebook_reads_well_and_raises_no_alarm(run_all, room, name, language):
    seen = run_all(f"{name}-{language}.ipynb", room.notebook("release", language, name))
    assert flaws(seen) == []
    assert seen["formulas"]
    assert "k$" in seen["prose"]
    assert ALARMS[language] not in seen["outputs"]


def test_a_solved_notebook_reads_well_and_shows_no_cross(run_all, room, name, language):
    seen = run_all(f"{name}-{language}-solved.ipynb", room.notebook("solutions", language, name))
    assert flaws(seen) == []
    assert "✓" in seen["outputs"]
    assert "✗" not in seen["outputs"]


def practice_with_hints(room, name, language):
    room.run("practice", name, "--count", "1", "--lang", language)
    notebook = json.loads((room.root / "practice" / f"{name}-practice-{language}-1.ipynb").read_text())
    checks = [cell["source"] for cell in notebook["cells"] if cell["source"].startswith("check(")]
    notebook["cells"].append(code("\n".join(check.replace("check", "hint", 1) for check in checks * 2)))
    return notebook


def test_a_practice_notebook_reads_well_with_its_hints_and_verdicts(run_all, room, name, other_language):
    notebook = practice_with_hints(room, name, other_language)
    if name == "losses":  # this mistake's text has money, then a formula
        slip = "gaps = known_salary - guess_intercept + guess_slope * known_gpa"
        notebook["cells"].append(code(f'{slip}\ncheck("gaps")'))
    seen = run_all(f"{name}-{other_language}-practice.ipynb", notebook)
    assert flaws(seen) == []
    assert ALARMS[other_language] not in seen["outputs"]
    assert name != "losses" or "k$" in seen["outputs"]


@pytest.mark.parametrize("sheet", NAMES)
def test_the_other_language_raises_no_alarm_and_shows_no_cross(room, sheet, tmp_path):
    other_language = list(ALARMS)[1 - NAMES.index(sheet) % 2]
    assignment = load_assignment(room.course.source(sheet))
    variant = draw_variant(assignment, room.course.secret, other_language, other_language)
    rendered = render(assignment, variant, Addressee(other_language), images=False)
    notebooks = [rendered.released, rendered.solved]
    untouched, solved = ("\n".join(shown.values()) for shown in kernel.run_all(notebooks, tmp_path))
    assert "✗" in untouched
    assert ALARMS[other_language] not in untouched + solved
    assert "✓" in solved
    assert "✗" not in solved
