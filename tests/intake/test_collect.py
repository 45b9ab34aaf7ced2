"""Whose files are whose, in each kind of archive, and what a bad archive can do."""

import json
import stat
import struct
import zipfile
from dataclasses import replace
from unittest.mock import patch

import pytest

from tests.classroom import SHARED
from tests.platforms import invented
from tests.platforms.invented import ANAIS, INES, NOE, OTHER_SAM, SAM, archive, moodle_entry, tree, zipped

SAMPLES = SHARED / "lms" / "samples"


def submitted(room):
    return {name: content.decode("latin-1") for name, content in tree(room.root / "submitted").items()}


def collect(room, entries, *options, status=0):
    return room.run("collect", "quiz", archive(room.root / "sent.zip", entries), *options, status=status)


@pytest.mark.parametrize(
    "form",
    [
        "Sam Petit_{}_assignsubmission_file/my_quiz.ipynb",
        "Sam Petit_{}_assignsubmission_file_/my_quiz.ipynb",
        "Sam Petit_{}_assignsubmission_file_my_quiz.ipynb",
        "Participant_{}_assignsubmission_file/my_quiz.ipynb",
        "Downloads\\Quiz\\Sam Petit_{}_assignsubmission_file\\my_quiz.ipynb",
    ],
)
def test_moodles_forms_tell_namesakes_apart(enrolled, tmp_path, form):
    sheet = invented.worksheet(tmp_path / "w.csv", {SAM: "mardi 13 février 2024, 08:15"})
    collect(enrolled, {form.format(p.participant): p.login for p in (SAM, OTHER_SAM)}, "--worksheet", sheet)
    assert submitted(enrolled) == {
        "31003/quiz/my_quiz.ipynb": "spetit",
        "31003/quiz/timestamp.txt": "2024-02-13 07:15:00.000000 UTC",
        "31004/quiz/my_quiz.ipynb": "spetit2",
    }


def test_without_ids_namesakes_and_strangers_are_listed(enrolled):
    stranger = "Max Roy_999_assignsubmission_file/quiz.ipynb"
    ran = collect(enrolled, {moodle_entry(NOE).replace("'", ""): "a", moodle_entry(SAM): "b", stranger: "c"})
    assert submitted(enrolled) == {"31002/quiz/quiz.ipynb": "a"}
    assert f"{moodle_entry(SAM)}: it could be from 31003 or 31004" in ran.out
    assert stranger in ran.out


def test_two_senders_of_one_name_are_not_one_student(enrolled):
    collect(enrolled, {moodle_entry(INES): "a", moodle_entry(INES).replace("315", "316"): "b"})
    assert submitted(enrolled) == {}


def test_a_namesake_in_the_worksheet_who_is_not_on_the_roster(enrolled, tmp_path):
    visitor = replace(INES, login="visitor", participant=900)
    sheet = invented.worksheet(tmp_path / "w.csv", people=(ANAIS, visitor))
    assert moodle_entry(visitor) in collect(enrolled, {moodle_entry(visitor): "a"}, "--worksheet", sheet).out
    assert submitted(enrolled) == {}


def test_a_file_name_cannot_pass_for_a_classmates_label(enrolled, tmp_path):
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    disguised = "Quiz_ilegoff_attempt_2024-02-12-10-00-00_quiz.ipynb"
    collect(enrolled, {invented.canvas_entry(SAM, 7, disguised): "a", invented.canvas_entry(NOE, 8): "b"})
    assert submitted(enrolled) == {f"31003/quiz/{disguised}": "a", "31002/quiz/quiz.ipynb": "b"}


@pytest.mark.parametrize("start", ["darcynoe_jr", "d_arcy_noe_LATE"])
def test_canvas_names_hold_underscores(enrolled, tmp_path, start):
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    collect(enrolled, {f"{start}_{NOE.canvas}_9001_x_43_2_.ipynb": "a"})
    assert submitted(enrolled) == {"31002/quiz/x_43_2_.ipynb": "a"}


@pytest.mark.parametrize(
    "name", ["group1", "binôme_2_LATE", "petitsam", "bérardpetit", "teamanaisberard", "anaisberardsampetit"]
)
def test_a_canvas_groups_work_is_not_one_members(enrolled, tmp_path, name):
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    entries = {invented.canvas_entry(NOE, 8): "a", f"{name}_{ANAIS.canvas}_9_quiz.ipynb": "b"}
    assert f"user 41 is {ANAIS.name} ({ANAIS.id}), not " in collect(enrolled, entries, status=1).err
    assert not (enrolled.root / "attempts").exists()


@pytest.mark.parametrize(
    "name", ["legoffines", "ineslegoff", "goffinèsle", "legoffins", "legoffinesmariecharlotte", "legofinez"]
)
def test_canvas_may_spell_a_name_otherwise(enrolled, tmp_path, name):
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    collect(enrolled, {f"{name}_{INES.canvas}_9_quiz.ipynb": "a"})
    assert submitted(enrolled) == {"31005/quiz/quiz.ipynb": "a"}


def test_canvas_may_know_a_student_by_another_name(enrolled, tmp_path):
    renamed = replace(INES, last="Vandenberghe")
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    assert "fresh export" in collect(enrolled, {invented.canvas_entry(renamed, 9): "a"}, status=1).err
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv", people=[renamed]))
    enrolled.run("roster", invented.simple_roster(tmp_path / "class.csv"))
    collect(enrolled, {invented.canvas_entry(renamed, 9): "a"})
    assert submitted(enrolled) == {"31005/quiz/quiz.ipynb": "a"}


def test_a_file_named_after_a_student_may_hold_a_date(enrolled):
    collect(enrolled, {"31002_quiz_2024_02_12.ipynb": "a"})
    assert submitted(enrolled) == {"31002/quiz/quiz_2024_02_12.ipynb": "a"}


def test_canvas_renaming_does_not_hide_a_helper(enrolled):
    collect(enrolled, {invented.canvas_entry(NOE, 8, "helpers-2.py"): "b"})
    assert submitted(enrolled)["31002/quiz/helpers.py"] == "b"


def test_blackboard_usernames_and_titles_hold_underscores(enrolled, tmp_path):
    enrolled.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    stems = {name: f"TP_1_{name}_attempt_2024-02-12-10-00-07" for name in ("n_darcy", "x_spetit")}
    ran = collect(
        enrolled, {stem + end: name for name, stem in stems.items() for end in (".txt", "_quiz.ipynb")}
    )
    assert submitted(enrolled) == {
        "31002/quiz/quiz.ipynb": "n_darcy",
        "31002/quiz/timestamp.txt": "2024-02-12 09:00:07.000000 UTC",
    }
    assert "x_spetit" in ran.out


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="../shared has the platforms' samples")
@pytest.mark.parametrize(
    ("platform", "time"),
    [("moodle", "21:41:00"), ("canvas", None), ("blackboard", "21:41:36"), ("brightspace", "21:41:00")],
)
def test_each_platforms_archive(empty, platform, time):
    empty.run("roster", SAMPLES / "canvas-gradebook.csv")
    (empty.root / "ids.csv").write_text("id,brightspace_id\n20260104,30414\n")
    empty.run("roster", "ids.csv")
    names = (SAMPLES / f"{platform}-submissions-zip.txt").read_text().splitlines()
    options = ["--worksheet", SAMPLES / "moodle-worksheet-fr.csv"] * (platform == "moodle")
    assert "match nobody" not in collect(empty, {name: name for name in names}, *options).out
    files = submitted(empty)
    assert {name.partition("/")[0] for name in files} == {f"2026010{n}" for n in range(1, 6)}
    assert {"20260105/quiz/lab1 (1).ipynb", "20260103/quiz/data.csv"} < set(files)
    assert files.get("20260103/quiz/timestamp.txt") == (time and f"2026-10-12 {time}.000000 UTC")


def test_a_folder_of_folders_and_files_named_after_students(enrolled, tmp_path):
    files = {
        "00731/quiz/quiz.ipynb": "a",
        "00731/quiz/timestamp.txt": "2024-02-12 10:00:00+01:00",
        "00731/other/other.ipynb": "not this one",
        "31002/work/quiz.ipynb": "b",
        "quiz-31003 (1).ipynb": "c",
        "31003_helpers.py": "d",
        "le goff ines.ipynb": "e",
        "Sam Petit.ipynb": "f",
        "nobody/31004.ipynb": "g",
    }
    for name, content in files.items():
        (path := tmp_path / "sent" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    (tmp_path / "sent" / "31002" / "secret").symlink_to(enrolled.root / ".secret")
    ran = enrolled.run("collect", "quiz", tmp_path / "sent")
    assert submitted(enrolled) == {
        "00731/quiz/quiz.ipynb": "a",
        "00731/quiz/timestamp.txt": "2024-02-12 09:00:00.000000 UTC",
        "31002/quiz/work/quiz.ipynb": "b",
        "31003/quiz/quiz.ipynb": "c",
        "31003/quiz/helpers.py": "d",
        "31005/quiz/quiz.ipynb": "e",
    }
    assert all(
        name in ran.out for name in ("Sam Petit.ipynb", "nobody/31004.ipynb", "31002/secret is a link")
    )


def test_a_name_beside_a_title_is_its_owners_unless_another_is_there_too(enrolled):
    both = f"{NOE.first} {NOE.last} - {ANAIS.first} {ANAIS.last}.ipynb"
    files = {"LE GOFF Inès - TP1.ipynb": "a", f"TP 1 - {NOE.first} {NOE.last}.ipynb": "b", both: "c"}
    said = collect(enrolled, files).out
    assert submitted(enrolled) == {f"{INES.id}/quiz/quiz.ipynb": "a", f"{NOE.id}/quiz/quiz.ipynb": "b"}
    assert both in said


def test_one_emailed_file(enrolled, tmp_path):
    (tmp_path / "final.ipynb").write_text("a")
    enrolled.run(
        "collect", "quiz", tmp_path / "final.ipynb", "--student", SAM.id, "--at", "2024-02-12 10:00:00"
    )
    assert submitted(enrolled) == {
        "31003/quiz/final.ipynb": "a",
        "31003/quiz/timestamp.txt": "2024-02-12 09:00:00.000000 UTC",
    }


def test_an_uploaded_zip_is_unpacked_once_and_its_timestamp_is_not_believed(enrolled):
    upload = zipped(
        {"quiz.ipynb": "a", "timestamp.txt": "2020-01-01 00:00:00 UTC", "in.zip": zipped({"x": "y"})}
    )
    collect(
        enrolled, {moodle_entry(ANAIS, "all.zip"): upload, "31002/timestamp.txt": "2020-01-01 00:00:00 UTC"}
    )
    assert set(submitted(enrolled)) == {f"00731/quiz/{name}" for name in ("quiz.ipynb", "in.zip", "all.zip")}
    assert (enrolled.root / "attempts/00731/quiz/1/files/all.zip").read_bytes() == upload


def test_bad_entries_go_nowhere_and_stop_nobody(enrolled, tmp_path):
    link = zipfile.ZipInfo("31002/link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    entries = {
        "31002/../../../../escaped": "x",
        str(tmp_path / "escaped"): "x",
        link: "../../../.secret",
        "31002/" + "n" * 300: "x",
        "31002/quiz.ipynb": "a",
        "31002/quiz.ipynb/under": "x",
        "31003/up.zip": zipped({"../../../../../escaped": "x", "quiz.ipynb": "b"}),
        "31004/cut.zip": "PK",
        "__MACOSX/31005/._quiz.ipynb": "x",
    }
    ran = collect(enrolled, entries)
    assert set(submitted(enrolled)) == {
        *("31002/quiz/quiz.ipynb", "31003/quiz/quiz.ipynb", "31003/quiz/up.zip", "31004/quiz/cut.zip")
    }
    assert not list(tmp_path.rglob("escaped"))
    assert ran.out.count("points outside") == 3


@pytest.mark.parametrize(
    ("limit", "entries"),
    [
        ("archive_mb", {"31002/big": bytes(3_000_000)}),
        ("archive_files", {f"31002/{n}": "" for n in range(3)}),
    ],
)
def test_limits_refuse_an_archive_but_only_set_an_upload_aside(enrolled, limit, entries):
    (enrolled.root / "riskgrader.toml").write_text(f"limits.{limit} = 2\n")
    assert f"limits.{limit}" in collect(enrolled, entries, status=1).err
    assert not (enrolled.root / "attempts").exists()
    assert (
        "not unpacked" in collect(enrolled, {"31002/all.zip": zipped(entries), "31003/quiz.ipynb": "a"}).out
    )
    assert set(submitted(enrolled)) == {"31002/quiz/all.zip", "31003/quiz/quiz.ipynb"}


def test_a_header_that_lies_unpacks_nothing_and_replaces_no_good_work(enrolled):
    collect(enrolled, {"31002/quiz.ipynb": "good"})
    honest = zipped({"31002/quiz.ipynb": bytes(20_000_000), "31003/quiz.ipynb": "b"})
    (enrolled.root / "lie.zip").write_bytes(
        honest.replace(struct.pack("<I", 20_000_000), struct.pack("<I", 10))
    )
    ran = enrolled.run("collect", "quiz", "lie.zip")
    assert "31002/quiz.ipynb could not be read" in ran.out
    assert submitted(enrolled) == {"31002/quiz/quiz.ipynb": "good", "31003/quiz/quiz.ipynb": "b"}
    assert sum(map(len, tree(enrolled.root / "attempts").values())) < 10_000


def test_what_cannot_be_collected_names_its_cause(enrolled):
    (enrolled.root / "cut.zip").write_bytes(zipped({"31002/quiz.ipynb": "a"})[:-30])
    assert "cut.zip is not a whole zip" in enrolled.run("collect", "quiz", "cut.zip", status=1).err
    assert "absent.zip" in enrolled.run("collect", "quiz", "absent.zip", status=1).err
    with enrolled.course.working_on("quiz"), patch("autograder.model.course.PATIENCE_SECONDS", 0):
        assert "Another riskgrader command" in collect(enrolled, {"31002/quiz.ipynb": "a"}, status=1).err
    collect(enrolled, {"31002/quiz.ipynb": "a"})
    (enrolled.root / "attempts/31002/quiz/1/attempt.json").write_text(json.dumps({"format": 99}))
    assert "Upgrade" in enrolled.run("collect", "quiz", "--list", status=1).err
