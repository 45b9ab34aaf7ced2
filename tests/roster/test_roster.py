import resource

import openpyxl
import pandas as pd
import pytest

from autograder.roster.directory import Directory
from tests.classroom import SHARED
from tests.platforms import invented
from tests.platforms.invented import ANAIS, CLASS, INES, OTHER_SAM, SAM, write_table

SAMPLES = SHARED / "lms" / "samples"
ROWS = [(p.id, p.first, p.last, p.email) for p in CLASS]
FRENCH = ("N° étudiant", "PRÉNOM", "NOM", "E-mail")


def students(room):
    return Directory.of(room.course).students


def rows(room):
    return [(s.id, s.first_name, s.last_name, s.email) for s in students(room).values()]


def typed(room, text, *options, status=0):
    (room.root / "typed.csv").write_text(text)
    return room.run("roster", "typed.csv", *options, status=status)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ","), ("cp1252", ";"), ("utf-16", "\t"), ("utf-8-sig", ";")]
)
def test_text_files_as_spreadsheets_save_them(empty, tmp_path, encoding, delimiter):
    table = [("Liste des inscrits, 2026",), (), FRENCH, *ROWS[:2], ("", "", "", ""), *ROWS[2:], ROWS[0]]
    empty.run("roster", write_table(tmp_path / "class.csv", table, encoding, delimiter=delimiter))
    assert rows(empty) == ROWS


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks_with_a_cover_sheet_and_numeric_ids(empty, tmp_path, suffix):
    cells = [ROWS[0], *((int(id), *rest) for id, *rest in ROWS[1:])]
    with pd.ExcelWriter(path := tmp_path / f"class.{suffix}") as book:
        pd.DataFrame([["Notes"]]).to_excel(book, sheet_name="Cover")
        pd.DataFrame(cells, columns=FRENCH).to_excel(book, sheet_name="Class", index=False, startrow=2)
    empty.run("roster", path)
    assert rows(empty) == ROWS


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="../shared has the platforms' samples")
@pytest.mark.parametrize(
    "sample",
    [
        "blackboard-gradecenter.xls",
        "brightspace-grades.csv",
        "canvas-gradebook.csv",
        "moodle-participants.csv",
        "moodle-worksheet-en.csv",
        "moodle-worksheet-fr.csv",
    ],
)
def test_each_platforms_export(empty, sample):
    empty.run("roster", SAMPLES / sample)
    assert list(students(empty)) == ["00042317", *(f"2026010{n}" for n in range(1, 6))]
    assert students(empty)["00042317"].name == "Zoé Da Silva"


def test_a_second_file_adds_what_the_first_lacks(empty, tmp_path):
    empty.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    empty.run("roster", invented.participants(tmp_path / "moodle.csv"))
    typed(empty, "id;langue\n731.0;Français\n")
    assert rows(empty) == ROWS
    anais = students(empty)[ANAIS.id]
    assert anais.language == "fr"
    assert anais.keys == {"number": "00731", "username": "aberard", "canvas": "41", "canvas-name": ANAIS.name}


def test_a_name_is_enough_only_when_it_is_one_students(empty, tmp_path):
    empty.run("roster", invented.canvas_gradebook(tmp_path / "canvas.csv"))
    before = students(empty)
    refused = typed(empty, "name,email\nBERARD Anais,a@example.org\nSam Petit,s@example.org\n", status=1)
    assert "line 3" in refused.err
    assert f"{SAM.id} or {OTHER_SAM.id}" in refused.err
    assert students(empty) == before
    typed(empty, "name,email\nBERARD Anais,a@example.org\n")
    assert rows(empty)[0] == (ANAIS.id, "Anaïs", "Bérard", "a@example.org")


def test_a_namesake_joins_late(enrolled):
    typed(enrolled, "First name,Last name,ID number,Email address\nInès,Le Goff,31006,ilegoff2@example.org\n")
    assert rows(enrolled) == [*ROWS, ("31006", "Inès", "Le Goff", "ilegoff2@example.org")]


def test_leavers_are_kept_and_can_return(enrolled, tmp_path):
    fewer = invented.simple_roster(tmp_path / "fewer.csv", CLASS[:-1])
    enrolled.run("roster", fewer)
    assert INES.id in enrolled.export()
    enrolled.run("roster", fewer, "--sync")
    assert INES.id not in enrolled.export()
    assert [INES.email, "en", "no"] in [line.split()[-3:] for line in enrolled.run("roster").out.splitlines()]
    enrolled.run("roster", tmp_path / "class.csv")
    assert INES.id in enrolled.export()


def test_emails_give_ids_when_there_is_nothing_else(empty):
    typed(empty, "Prénom,Nom,Courriel\nA,B,Ab@example.org\nC,D,ab@example.net\n")
    assert list(students(empty)) == ["ab", "ab@example.net"]


def test_ids_that_differ_by_zeros_are_two_students(empty):
    typed(empty, "id,name\n7,A B\n")
    typed(empty, "id,name\n7,A B\n007,C D\n")
    assert [student.name for student in students(empty).values()] == ["C D", "A B"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("../up,A,B,", "cannot name"),
        ("a*,A,B,", "cannot name"),
        ("textbook,A,B,", "cannot name"),
        ("NEW,C,D,", "letter case"),
        ("new,C,D,", "line 2 is also new"),
        ("3.1E+07,A,B,", "rounded"),
        (",C,D,", "no id"),
        (f"x9,C,D,{SAM.email}", "another name"),
        (f"{ANAIS.id},Anaïs,Bérard,{SAM.email}", "could be"),
        ("x,A,B,,extra", "more cells"),
        ('x,"A,B,\ny,C,D,', "never closed"),
        ('x,"A,B,\ny,"C",D,', "next rows"),
    ],
)
def test_one_bad_row_changes_nothing(enrolled, line, cause):
    refused = typed(enrolled, f"id,first_name,last_name,email\nnew,A,B,\n{line}\n", status=1)
    assert all(part in refused.err for part in ("typed.csv", "line 3", cause))
    assert rows(enrolled) == ROWS


@pytest.mark.parametrize(
    "content", [b"", b"id,email\n", b"%PDF-1.4\x00\xff", b"PK\x03\x04cut", b"a,b\n1,2\n"]
)
def test_what_is_no_roster_unenrols_nobody(enrolled, content):
    (enrolled.root / "odd.csv").write_bytes(content)
    assert "odd.csv" in enrolled.run("roster", "odd.csv", "--sync", status=1).err
    assert len(enrolled.export()) == len(CLASS)


@pytest.mark.parametrize(
    ("header", "first", "second", "cause"),
    [
        ("Numéro;Nom;Prénom;Courriel", "1;Roy;Max;mr@example.org", "1;Blanc;Eva;eb@example.org", "and email"),
        ("id;Nom;Prénom;Courriel", "1;Roy;Max;mr@example.org", "1;Blanc;Max;mb@example.org", "and email"),
        ("Numéro;Nom Prénom", "1;Roy Max", "01;Blanc Eva", "first and last name"),
    ],
)
def test_a_second_list_numbered_from_one_overwrites_nobody(empty, header, first, second, cause):
    typed(empty, f"{header}\n{first}\n")
    before = students(empty)
    refused = typed(empty, f"{header}\n{second}\n", status=1).err
    assert all(part in refused for part in ("line 2", "Max Roy", f"{cause} both differ"))
    assert students(empty) == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Numéro;Courriel\n1;mr@example.org", "Numéro;Courriel\n1;eb@example.org"),
        ("Numéro;Nom Prénom;Courriel\n1;Roy Max;mr@example.org", "id;Courriel\n01;eb@example.org"),
        ("Numéro;Courriel\n1;mr@example.org", "Numéro;Nom Prénom;Courriel\n1;Blanc Eva;eb@example.org"),
        ("id,username\n1,mroy", "id,username\n1,eblanc"),
    ],
)
def test_a_second_list_overwrites_nobody_when_either_has_no_names(empty, first, second):
    typed(empty, first)
    before = students(empty)
    assert "no name shows that they are one person" in typed(empty, second, status=1).err
    assert students(empty) == before


def test_a_name_lets_an_email_change(empty):
    typed(empty, "id,email\n1,old@example.org")
    typed(empty, "id,first_name,last_name\n1,Max,Roy")
    typed(empty, "id,first_name,last_name,email\n1,Max,Roy,new@example.org")
    assert rows(empty) == [("1", "Max", "Roy", "new@example.org")]


def test_no_two_students_get_one_address(empty):
    assert "1, 2 share a@example.org" in typed(empty, "id,email\n1,a@example.org\n2,A@example.org\n").out
    assert [student.email for student in students(empty).values()] == ["", ""]


def test_a_name_or_an_email_alone_can_change(enrolled):
    typed(enrolled, f"id,first_name,last_name,email\n{INES.id},Ana,Morel,{INES.email}\n")
    typed(enrolled, f"id,first_name,last_name,email\n{INES.id},Ana,Morel,amorel@example.org\n")
    assert rows(enrolled)[-1] == (INES.id, "Ana", "Morel", "amorel@example.org")


@pytest.mark.parametrize("footer", ["Total;;", "Total;3;", ";Total général : 3 étudiants;", "Moyenne;;12,5"])
def test_surnames_first_and_a_footer(empty, footer):
    typed(empty, f"Numéro;Nom Prénom;Note\n1;LE GOFF Inès Marie;\n2;Da Silva Zoé;\n3;Total Max;\n{footer}\n")
    assert rows(empty) == [
        ("1", "Inès Marie", "LE GOFF", ""),
        ("2", "Zoé", "Da Silva", ""),
        ("3", "Max", "Total", ""),
    ]


def test_names_under_an_unknown_header_are_not_dropped_in_silence(empty):
    assert "No name was found for 1" in typed(empty, "id,Apprenant\n7,Max Roy\n").out


def test_one_byte_of_another_encoding_garbles_no_name(empty):
    (empty.root / "mixed.csv").write_bytes("id,name\n1,Anaïs B\n".encode() + "2,Noé D\n".encode("cp1252"))
    assert "mixed.csv, line 3" in empty.run("roster", "mixed.csv", status=1).err
    assert not students(empty)


@pytest.mark.parametrize(("far", "status"), [("CA1048576", 1), ("XFD1048576", 1), ("Z5000", 0)])
def test_a_workbook_with_one_far_cell_under_a_memory_cap(empty, far, status):
    book = openpyxl.Workbook()
    for row in (FRENCH, *ROWS):
        book.active.append(row)
    book.active[far] = " "
    book.save(empty.root / "far.xlsx")

    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))

    process = empty.start("autograder", "roster", "far.xlsx", preexec_fn=capped)
    said = process.communicate()[0]
    assert process.returncode == status, said
    assert ("far from the table" in said, rows(empty)) == ((True, []) if status else (False, ROWS))


def test_columns_that_are_not_used_are_named(empty):
    (path := empty.root / "mac.csv").write_bytes(
        "id;Nom;Équipe;Salle\ns1;Invented;A;12\n".encode("mac_roman")
    )
    assert "not used: ƒquipe, Salle." in empty.run("roster", path).out


@pytest.mark.parametrize("title", ["kernel", "Langage", "Language"])
def test_a_programming_language_as_people_write_it(empty, title):
    (path := empty.root / "class.csv").write_text(f"id,{title}\na,RStudio\nb,R (tidyverse)\nc,Python 3\nd,\n")
    empty.run("roster", path)
    assert [s.kernel for s in students(empty).values()] == ["r", "r", "python", None]
    path.write_text(f"id,{title}\na,R or Python\n")
    assert "R or Python" in empty.run("roster", path, status=1).err
