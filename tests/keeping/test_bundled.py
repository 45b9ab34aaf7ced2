"""A course takes newer bundled assignments."""

import random
import shutil

import pytest

from autograder.keeping.bundled_base import BASE_FILE, Received, read_files, write_base
from autograder.services import new_course
from autograder.services.bundled import bundled_changes
from autograder.system.merging import merged
from tests.classroom import Classroom
from tests.released.frozen import thaw
from tests.web.site import Site

TITLE, FRENCH = 'title.en = "Quiz"', 'title.fr = "Interrogation"'


@pytest.fixture
def newer(marked, tmp_path, monkeypatch):
    """What riskgrader bundles: so far, just what the course received. `quiz` is released, and `sheet` is not."""
    source = marked.root / "source"
    shutil.copytree(source / "quiz", source / "sheet")
    (source / "story.py").write_text("SIZE = 1\n")
    write_base(marked.root, {path: Received.of(content) for path, content in read_files(source).items()})
    monkeypatch.setattr(new_course, "BUNDLED", shutil.copytree(source, tmp_path / "bundled"))
    return Classroom(new_course.BUNDLED)


def append(path, text):
    path.write_text(path.read_text() + text)


def test_new_and_untouched_are_taken_and_edits_are_merged(marked, newer):
    assert "up to date" in marked.run("update").out
    shutil.copytree(newer.root / "sheet", newer.root / "extra")
    append(newer.root / "sheet/line.en.md", "\nMended.\n")
    newer.edit("sheet/assignment.toml", TITLE, 'title.en = "Sheet"')
    marked.edit("source/sheet/assignment.toml", FRENCH, 'title.fr = "Feuille"')
    append(marked.root / "source/sheet/line.fr.md", "\nÀ moi.\n")
    source = marked.root / "source"
    (source / "sheet/line.en.md").write_bytes(
        (source / "sheet/line.en.md").read_bytes().replace(b"\n", b"\r\n")
    )
    before = read_files(source)
    assert "sheet will be updated" in marked.run("update", "--dry-run").out
    assert read_files(source) == before
    said = marked.run("update").out
    assert "extra was added" in said
    assert "merged in: assignment.toml. Yours stay as they are: line.fr.md" in said
    assert 'title.en = "Sheet"\ntitle.fr = "Feuille"' in (source / "sheet/assignment.toml").read_text()
    assert (source / "sheet/line.en.md").read_text().endswith("Mended.\n")
    assert (source / "sheet/line.fr.md").read_text().endswith("À moi.\n")
    shutil.rmtree(source / "extra")
    assert marked.run("update").out.startswith("extra is left out")


def test_a_conflict_keeps_the_whole_assignment_until_it_is_overwritten(marked, newer):
    append(newer.root / "sheet/line.en.md", "\nMended.\n")
    newer.edit("sheet/assignment.toml", TITLE, 'title.en = "Theirs"')
    marked.edit("source/sheet/assignment.toml", TITLE, 'title.en = "Mine"')
    before = read_files(marked.root / "source", "sheet")
    for _ in range(2):
        assert "cannot be merged: assignment.toml" in marked.run("update").out
        assert read_files(marked.root / "source", "sheet") == before
    marked.run("update", "--overwrite", "sheet")
    assert read_files(marked.root / "source") == read_files(newer.root)
    assert read_files(next(marked.root.glob("backups/source-*"))) == before


def test_edits_that_merge_but_do_not_fit_change_nothing(marked, newer):
    append(marked.root / "source/sheet/line.py", "\nfrom ..story import SIZE\n")
    (newer.root / "story.py").write_text("LENGTH = 1\n")
    before = read_files(marked.root / "source")
    assert "sheet would no longer load" in marked.run("update", status=1).err
    assert read_files(marked.root / "source") == before


def test_what_students_have_changes_only_when_asked(marked, newer):
    for root in (marked.root / "source", newer.root):
        append(root / "quiz/line.py", "\nfrom .. import story\n")
    append(newer.root / "sheet/line.py", "\nfrom .. import story\n")
    append(newer.root / "quiz/line.en.md", "\nMended.\n")
    (newer.root / "story.py").write_text("SIZE = 2\n")
    before, instructor = read_files(marked.root / "source"), Site(marked).instructor()
    boxes = instructor.get("/settings/updates").soup.select("[name=also]")
    assert [box["value"] for box in boxes] == ["quiz", "story.py"]
    said = instructor.post("/settings/updates").words
    assert "sheet waits" in said
    assert "since students have quiz" in said
    assert read_files(marked.root / "source") == before
    instructor.post("/settings/updates", {"also": "../x"}, 409)
    assert "marks may change" in instructor.post("/settings/updates", {"also": ["quiz", "story.py"]}).words
    assert read_files(marked.root / "source") == read_files(newer.root)


def test_the_files_of_the_first_release_are_recognised(tmp_path):
    root = thaw(tmp_path).root
    course = Classroom(root).course
    assert not (root / BASE_FILE).exists()
    parts = [change.part for change in bundled_changes(course)]
    for change in bundled_changes(course, asked=parts):
        assert (change.conflicts, change.kept) == ([], [])
        assert change.files == read_files(new_course.BUNDLED, change.part)
    append(root / "source/losses/constants.en.md", "Mine.")
    assert next(its for its in bundled_changes(course) if its.part == "losses").conflicts == [
        "losses/constants.en.md"
    ]


def test_edits_far_apart_are_both_kept_and_edits_of_one_line_clash():
    draw = random.Random(5)
    base = [f"line {number}\n" for number in range(12)]
    for _ in range(200):
        early, late = draw.randrange(5), draw.randrange(7, 12)
        mine, new = ([f"{who}\n"] * draw.randrange(3) for who in ("mine", "new"))
        ours, theirs = [*base[:early], *mine, *base[early + 1 :]], [*base[:late], *new, *base[late + 1 :]]
        both = [*base[:early], *mine, *base[early + 1 : late], *new, *base[late + 1 :]]
        assert merged(*map("".join, (base, ours, theirs))) == "".join(both)
        assert merged(*map("".join, (base, ours, [*base[:early], "other\n", *base[early + 1 :]]))) is None
