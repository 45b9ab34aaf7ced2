import re

import numpy as np
import pytest

from autograder.authoring.assignment import load_assignment
from autograder.model.variant import read_record
from autograder.reports.chance import Match, chance_of
from autograder.reports.copying import Answers, _fits
from tests.reports.cohort import NAME, simulate
from tests.reports.page import parsed
from tests.thorough import sample


def test_the_ten_copiers_of_a_class_are_flagged_and_nobody_else(new_classroom):
    room = new_classroom()
    settings = room.root / "source" / NAME / "assignment.toml"  # its first exercise alone, for speed
    settings.write_text(
        re.sub(r"exercises = \[.*?\]", 'exercises = ["line"]', settings.read_text(), flags=re.S)
    )
    sources = simulate(room, sample(60, of=300))
    room.run("grade", NAME)
    marks = room.export(NAME)
    with room.course.working_on(NAME):  # spares the search for causes, which is long for a class
        room.run("report", NAME)
    table = parsed(room.root / "reports" / f"{NAME}.html").select("#copying tbody tr")
    assert sorted((row.th.small.text, row.td.small.text) for row in table) == sorted(sources.items())
    assignment = load_assignment(room.course.source(NAME))

    def slope_of(student):
        key = assignment.keys_for(read_record(room.course, student, NAME))["line"]
        return np.polyfit(key.value("gpa"), key.value("salary"), 1)[0]

    slopes = [
        (row.th.small.text, line.text)
        for row in table
        for line in row.select(".matching")
        if line.text.startswith("slope")
    ]
    assert len(slopes) >= 5
    for student, line in slopes:
        typed, theirs, own = map(float, re.findall(r"-?\d[\d.]*", line))
        assert typed == pytest.approx(theirs, rel=0.005)
        assert (theirs, own) == pytest.approx((slope_of(sources[student]), slope_of(student)), rel=1e-5)
    assert sum(bool(re.search("Matching data: .*salary", row.text)) for row in table) == 2
    flags = re.findall(r"(s\d+): flag: .*?(s\d+)", room.run("status", NAME).out)
    assert sorted(flags) == sorted(sources.items())
    assert room.export(NAME) == marks


def typical_chance(*columns, tolerance):
    matches = [Match(column, width) for column, width in zip(columns, tolerance, strict=True)]
    return np.median([chance_of(matches, variant) for variant in range(50)])


def test_independent_answers_multiply_their_chances():
    first, second = np.random.default_rng(1).uniform(10, 20, (2, 300))
    assert typical_chance(first, tolerance=[0.05]) == pytest.approx(0.01, rel=0.4)
    assert 1e-4 / 1.5 < typical_chance(first, second, tolerance=[0.05, 0.05]) < 3e-4


def test_an_answer_that_follows_from_others_adds_no_evidence():
    first, second = np.random.default_rng(2).uniform(10, 20, (2, 300))
    both = typical_chance(first, second, tolerance=[0.005, 0.005])
    for third in (first + second, first / second, np.sqrt(first)):
        assert typical_chance(first, second, third, tolerance=[0.005, 0.005, 0.05]) == pytest.approx(both)


def test_a_mean_after_its_sum_tells_only_the_count():
    rng = np.random.default_rng(3)
    total, count = rng.uniform(100, 200, 300), rng.integers(8, 13, 300)
    gain = typical_chance(total, total / count, tolerance=[0.05, 0.05]) / typical_chance(
        total, tolerance=[0.05]
    )
    assert gain == pytest.approx(1 / 5, rel=0.3)


def test_many_digits_of_a_round_answer_prove_no_more_than_its_grid():
    quarters = np.random.default_rng(4).permutation(400)[:50] / 4  # 1 in 400, and no two alike
    assert typical_chance(quarters, tolerance=[1e-9]) > 1 / 800


def test_a_classmate_is_found_past_the_sample_of_a_large_class():
    tables = np.random.default_rng(5).uniform(10, 20, (3, 2000, 1))
    answers = {name: Answers("one", table, np.ones(2000)) for name, table in zip("abc", tables, strict=True)}
    best = min(_fits({name: answers[name].table[1500].round(3) for name in answers}, answers))
    assert (best.variant, best.questions) == (1500, ["a", "b", "c"])
    assert 1e-12 < best.chance < 1e-10  # 1 in 10,000 for each answer
