"""R Markdown and Quarto files, from the release to the marks, as RStudio saves them."""

import io
import random
import re
import shutil
import textwrap
import zipfile

import jupytext
import pytest

from autograder.gradebook.marks.reading import read_marks
from autograder.intake.recognition import Recogniser
from autograder.model.limits import Limits
from autograder.model.rmarkdown import Block, blocks_in, fingerprint
from autograder.model.saved import read_cells
from autograder.model.submission import Submission, Unreadable
from autograder.platforms.exchange.folders import put_notebook
from autograder.platforms.handout import Handout
from autograder.release.rmarkdown import as_rmarkdown
from tests.classroom import cell
from tests.grading.bench import FULL, all_correct_but, copy_of, grade_cases, outcomes
from tests.r.test_class import R_FILE, roster
from tests.web.handing_in import checker_of, found_in, upload
from tests.web.site import Site

WHY = "The line was fitted to *these* points, so $\\hat R_n$ is too low."
PROMPT = "*Replace this line with your answer.*"
CHUNK = r"(?s)(```\{r %s,[^\n]*\n).*?(\n```\n)"


def released(room, id="s1"):
    return (room.course.folder("release", id, "quiz") / "quiz.Rmd").read_text()


def typed(room, why=WHY, **answers):
    """The released file, with the worked answers typed in its chunks, but for those given."""
    text, solved = released(room), room.solved("s1", **answers)
    for name in all_correct_but():
        source = cell(solved, name)["source"]
        text, count = re.subn(CHUNK % name, lambda found, code=source: found[1] + code + found[2], text)
        assert count == 1
    assert PROMPT in text
    return text.replace(PROMPT, why)


def visual(text):
    """As the visual editor saves it, through Pandoc, when it wraps lines."""
    parts = re.split(r"(?ms)(^```\{r.*?^```$|^<!--.*?-->$|\A---.*?^---$|^#.*?$)", text)
    parts[::2] = [
        "\n\n"
        + "\n\n".join(
            textwrap.fill(" ".join(p.split()), 30, break_long_words=False, break_on_hyphens=False)
            for p in prose.split("\n\n")
        )
        + "\n\n"
        for prose in parts[::2]
    ]
    parts[::2] = [prose.replace("**", "__").replace("? ", "\\? ") for prose in parts[::2]]
    text = "".join(parts).lstrip()
    text = re.sub(r"(<!-- #endregion -->)", r"```{=html}\n\1\n```", text)
    return re.sub(r"```\{r ([\w-]+),.*\}", r"```{r}\n#| label: \1\n#| warning: false", text)


def after(text, name, added):
    return re.sub(CHUNK % name, lambda found: f"{found[0]}\n{added}\n", text)


def sends(text, name="quiz.Rmd", notebook=None):
    def build(work):
        folder = work.submit(
            content if isinstance(content := text(work.room), bytes) else content.encode(), name=name
        )
        (folder / "quiz.html").write_text("<!DOCTYPE html><p>Knitted")
        return notebook and notebook(work)

    return build


SCRATCH = '```{r, eval=FALSE, fig.cap="l\'axe (x"}\nslope <- 0\n```\n\n```{python}\nslope = 0\n```'
RIGHT = {
    "typed": sends(typed),
    "windows": sends(lambda room: typed(room).replace("\n", "\r\n").encode("utf-8-sig"), "Quiz.rmd"),
    "visual": sends(lambda room: visual(typed(room)), "quiz.qmd"),
    "scratch": sends(lambda room: after(typed(room), "slope", SCRATCH)),
    "not_run": sends(lambda room: typed(room).replace("{r slope,", "{r slope, eval=F,")),
    "added": sends(
        lambda room: after(typed(room, middle=""), "middle", "  ```{r}\n  middle <- median(salary)\n  ```")
    ),
    "deleted": sends(lambda room: re.sub(CHUNK % "(?:line-data-1|slope-check)", "", typed(room))),
    "unclosed": sends(lambda room: re.sub(CHUNK % "middle", lambda found: found[0][:-4], typed(room))),
    "unlabelled": sends(lambda room: re.sub(r"<!-- #.*-->|(?<=```\{r) .*(?=\})", "", typed(room))),
    "in_statement": sends(
        lambda room: visual(
            re.sub(
                r"(?s)(#region why-statement.*?)(<!--)",
                lambda f: f"{f[1]}{WHY}\n\n{f[2]}",
                typed(room, PROMPT),
            )
        )
    ),
    "beside_blank": sends(typed, notebook=lambda work: work.blank()),
    "blank_beside": sends(lambda room: visual(released(room)), notebook=lambda work: work.solved(why=WHY)),
    "both_alike": sends(typed, notebook=lambda work: work.solved(why=WHY)),
}
SLIP = {"slope": "slope <- coef(lm(gpa ~ salary))[2]", "middle": "middle <- median(salry)"}
CASES = RIGHT | {
    "slip": sends(lambda room: visual(typed(room, **SLIP))),
    "slip_in_notebook": lambda work: work.solved(**SLIP),
    "blank": sends(lambda room: visual(released(room))),
    "both_blank": sends(released, notebook=lambda work: work.blank()),
    "both_worked": sends(typed, notebook=lambda work: work.solved(**SLIP)),
    "knitted": sends(lambda room: "<!DOCTYPE html>"),
}


@pytest.fixture(scope="module")
def studio(_with_r, _empty, tmp_path_factory):
    room = copy_of(_empty, tmp_path_factory.mktemp("studio"))
    shutil.copy(R_FILE, room.root / "source/quiz/line.R")
    roster(room, ["s1,Invented,A,,r,", "s2,Invented,B,,r,", "p1,Invented,C,,python,"])
    room.run("release", "quiz")
    return room


@pytest.fixture(scope="module")
def marks(studio, tmp_path_factory):
    return grade_cases(copy_of(studio, tmp_path_factory.mktemp("graded")), CASES)[0]


@pytest.mark.parametrize("id", RIGHT)
def test_right_work_earns_every_point_however_it_was_saved(marks, id):
    assert (outcomes(marks[id]), marks[id].auto_score) == (all_correct_but(), FULL)
    assert marks[id].questions["why"].work.split() == WHY.split()
    assert not marks[id].result.flags


def test_slips_cost_what_they_cost_in_the_notebook(marks):
    text, notebook = (marks[id].questions for id in ("slip", "slip_in_notebook"))
    assert [text[name].score for name in all_correct_but()] == [notebook[n].score for n in all_correct_but()]
    assert (text["slope"].mistake, text["middle"].outcome) == ("swapped_axes", "error")


@pytest.mark.parametrize("id", ["blank", "both_blank"])
def test_our_own_prose_is_no_answer(marks, id):
    assert {verdict.outcome for verdict in marks[id].questions.values()} == {"missing"}


def test_a_person_decides_what_is_unclear(marks):
    assert "quiz.ipynb, quiz.Rmd" in marks["both_worked"].result.problem
    assert {marks[id].status for id in ("both_worked", "knitted")} == {"unreadable"}


def test_students_of_r_alone_get_it_by_each_route(studio, tmp_path):
    room = copy_of(studio, tmp_path)
    handout = Handout(room.course, "quiz", feedback=False)
    assert zipfile.ZipFile(io.BytesIO(handout.file_of("s1")[1])).read("quiz.Rmd").decode() == released(room)
    assert handout.file_of("p1")[0] == "quiz.ipynb"
    fetched = tmp_path / "exchange/personal/s2/quiz"
    fetched.parent.mkdir(parents=True)
    put_notebook(room.course, tmp_path / "exchange", "s2", "quiz")
    assert (fetched / "quiz.Rmd").read_text() == released(room, "s2")
    roster(room, ["s2,Invented,B,,python,"])
    room.run("release", "quiz")
    put_notebook(room.course, tmp_path / "exchange", "s2", "quiz")
    assert [path.name for path in fetched.iterdir()] == ["quiz.ipynb"]


def test_it_is_collected_from_an_archive_and_from_the_students_page(studio, tmp_path):
    room, work = copy_of(studio, tmp_path), typed(studio).replace("\n", "\r\n").encode()
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("s2.Rmd", released(room, "s2").replace(PROMPT, WHY))
    room.run("collect", "quiz", tmp_path / "work.zip")
    site = Site(room)
    s1 = site.student("s1")
    assert "For RStudio (.qmd)" in s1.get("/my/quiz").words
    assert s1.get("/my/quiz/notebook?as=.qmd").data.decode() == released(room)
    assert s1.get("/my/quiz/notebook").data == room.course.notebook("release", "s1", "quiz").read_bytes()
    site.student("p1").get("/my/quiz/notebook?as=.Rmd", status=404)
    receipt = upload(s1, work, name="quiz.qmd").request.path
    with checker_of(room) as check:
        check()
    assert found_in(s1.get(receipt)) == ["well-formed"] * 7 + ["present"]
    room.run("grade", "quiz")
    found = {mark.student.id: mark for mark in read_marks(room.course, "quiz")}
    assert (found["s1"].auto_score, found["s2"].questions["why"].work) == (FULL, WHY)
    assert (room.course.folder("submitted", "s1", "quiz") / "quiz.qmd").read_bytes() == work


def test_work_in_r_is_recognised_by_the_names_that_it_sets(studio, tmp_path):
    (tmp_path / "mine.Rmd").write_text("```{r}\ncov(gpa, salary) / var(gpa) -> slope\n```\n")
    assert Recogniser(studio.course, "quiz").assignment_of(Submission.at(tmp_path, "s1", Limits())) == "quiz"


def test_the_chunks_run_in_order_and_are_those_that_jupytext_reads(studio, run):
    chunks = [node.source for node in jupytext.reads(typed(studio), "Rmd").cells if node.cell_type == "code"]
    assert chunks == [block.source for block in blocks_in(typed(studio)) if block.kind == "code"]
    replies = run('Sys.unsetenv("NBGRADER_EXECUTION")', *chunks)
    assert not any(reply.error for reply in replies)
    assert replies[-1].outputs[0]["text"].count("| ✓") == 7


def test_a_figure_becomes_a_chunk_that_is_no_part_of_the_work(studio):
    notebook = studio.notebook("release", "s1")
    cell(notebook, "slope-statement")["source"] += (
        f"\n\n![A plot](data:image/png;base64,{'QUJD' * 2000})\n\n`r <- 1`"
    )
    text = as_rmarkdown(notebook, "quiz", "en")
    assert "".join(re.findall(r'(?m)^"([QUJD]+)"', text)) == "QUJD" * 2000
    assert "`r " not in text.replace("{r ", "")
    assert fingerprint(blocks_in(text)) == fingerprint(
        Block(n["cell_type"], n["source"]) for n in notebook["cells"]
    )


def test_any_shuffle_of_its_lines_is_read_or_refused(studio):
    rng, lines = (
        random.Random(0),
        [line[:80] for line in visual(typed(studio)).split("\n") if line[:1] in "`<#-"],
    )
    for _ in range(200):
        text = "\n".join(rng.choices(lines, k=40))
        try:
            cells = read_cells(text.encode(), "quiz.Rmd", Limits())
        except Unreadable:
            continue
        assert all(line in text for one in cells for line in one.source.split("\n"))


def test_signs_that_pandoc_respells_are_no_work():
    ours, saved = r"D<span>&#39;</span>Arc earns 55 k<span>\$</span>.", "D'Arc earns\n55 k\\$."
    assert fingerprint([Block("markdown", ours)]) == fingerprint([Block("markdown", saved)])
    assert fingerprint([Block("markdown", ours)]) != fingerprint([Block("markdown", f"{saved} 39")])
