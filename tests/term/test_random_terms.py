"""Random terms, played through the command line, must agree with the model at every step.

The terms are the same on every run. For others, and more: TERM_SEED=7 TERMS=50 pytest tests/term
A failure lists the commands that led to it. Shrinking it would take too long, so choices come from one generator.
"""

import os
import shutil
from datetime import datetime
from fractions import Fraction
from math import inf
from pathlib import Path
from random import Random
from tempfile import mkdtemp

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.classroom import Classroom, code
from tests.platforms import invented
from tests.term import agreement
from tests.term.agreement import PEOPLE, SHEET
from tests.term.model import FUTURE, WRITTEN, Deadline, Term, Work, tick
from tests.thorough import sample

POINTS = {"total": 2, "squares": 3, "product": 1, WRITTEN: 4}
AUTOMATIC = {"total": "sum(x)", "squares": "x @ x", "product": "np.prod(x)"}
ESSAYS = ["", "Addition commutes.", "It just does not."]
# Clocks in Paris went back early on 27 October 2024.
DEADLINES = [
    datetime.fromisoformat(f"2024-10-{end}") for end in ("25 23:59", "26 12:00", "26 23:59", "28 12:00")
]
TIMES = [
    datetime.fromisoformat(f"2024-10-{day} {time}")
    for day in range(24, 31)
    for time in ("00:00", "11:30", "12:00", "12:01", "23:30", "23:59")
]
FIRST_ENROLLED, FIRST_RELEASED = list(PEOPLE)[:4], list(PEOPLE)[:3]
REASON = ("--reason", "invented")


class RandomTerm(RuleBasedStateMachine):
    def __init__(self, template):
        super().__init__()
        self.room = Classroom(shutil.copytree(template, Path(mkdtemp(dir=template.parent), "course")))
        self.term = Term(POINTS)
        self.sent = []  # (id, work, time): all that students have sent, collected or not
        self.routes = {}  # by which each of those came
        self.notebooks = {}
        self.changes_left = {"points": 2, "roster": 3}  # these are slow, and a term could be all one rule

    def run(self, command, *arguments, status=0):
        note(" ".join(map(str, ["riskgrader", command, SHEET, *arguments])))
        ran = self.room.run(command, SHEET, *arguments, status=status)
        self.term.let_pages_follow()
        return ran

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, ids):
        ids = sorted(ids)
        return self.random.sample(ids, self.random.randint(1, len(ids)))

    def someone(self):
        return self.random.choice(list(self.term.roster.items()))

    @initialize(number=st.integers(0, 2**32))
    def begin(self, number):
        self.random = Random(number)
        for id in FIRST_ENROLLED:
            self.term.students[id].released = id in FIRST_RELEASED
        if self.chance(0.8):
            self.set_deadline()
        self.collect_blackboard()
        self.grade()

    # The roster and the notebooks

    @precondition(lambda self: self.changes_left["roster"])
    @rule()
    def change_roster(self):
        self.changes_left["roster"] -= 1
        ids, sync = self.random.sample(sorted(PEOPLE), self.random.randint(3, 5)), self.chance(0.6)
        note(f"riskgrader roster {ids} {sync=}")
        enrol(self.room, ids, sync)
        for id in {*ids, *(self.term.students if sync else ())}:
            self.term.students[id].enrolled = id in ids
        self.term.let_pages_follow()

    @precondition(lambda self: not all(student.released for student in self.term.roster.values()))
    @rule()
    def release(self):
        everyone = self.chance(0.5)
        ids = list(self.term.roster) if everyone else self.random.sample(list(self.term.roster), 3)
        for id in ids:
            self.term.release(self.term.students[id])
        self.run("release", *([] if everyone else [f"--student={id}" for id in ids]))

    # What students send

    def senders(self):
        """Which of two attempts is later is unknown if one has no time, so that one is a student's last."""
        untimed = {id for id, _, time in self.sent if time is None}
        return [id for id, student in self.term.roster.items() if student.released and id not in untimed]

    def sending(self, id, route):
        """New work, or the same again at another time, or a sending that may have been collected already."""
        earlier = [sending for sending in self.sent if sending[0] == id]
        free = [time for time in TIMES if time not in {sending[2] for sending in earlier}]
        if (again := [sending for sending in earlier if self.routes[sending] == route]) and self.chance(0.25):
            return self.random.choice(again)
        work = self.random.choice(earlier)[1] if earlier and self.chance(0.25) else self.new_work()
        self.sent.append((id, work, self.random.choice(free)))
        self.routes[self.sent[-1]] = route
        return self.sent[-1]

    def new_work(self):
        return Work(frozenset(q for q in AUTOMATIC if self.chance(0.75)), self.random.choice(ESSAYS))

    def notebook(self, id, work):
        if (id, work) not in self.notebooks:
            notebook = self.room.notebook("release", id, SHEET)
            for node in notebook["cells"]:
                if (name := node["id"]) in AUTOMATIC:
                    node["source"] = f"{name} = {AUTOMATIC[name] if name in work.right else -1}"
                elif name == WRITTEN and work.essay:
                    node["source"] = work.essay
            # So that two works differ even if the notebook lacks a dropped question.
            notebook["cells"].append(code(f"# {sorted(work.right)}"))
            self.notebooks[id, work] = notebook
        return self.notebooks[id, work]

    def collect(self, sendings, *arguments, dated_by_staff=False):
        for id, work, time in sendings:
            note(f"  {id} sent {sorted(work.right)} {work.essay!r} at {time}")
        self.term.collect(sendings, dated_by_staff)
        self.run("collect", *arguments)
        if self.chance(0.4):
            self.agrees()
            self.grade()

    def archive(self, sendings, name):
        entries = {name(PEOPLE[id], time): self.notebook(id, work) for id, work, time in sendings}
        return invented.archive(self.room.root / "sent.zip", entries)

    @precondition(senders)
    @rule()
    def collect_blackboard(self):
        sendings = [
            self.sending(id, "blackboard") for id in (*self.senders()[1:], *self.some(self.senders()))
        ]
        name = "Sums_{0.login}_attempt_{1:%Y-%m-%d-%H-%M-%S}_sums.ipynb".format
        self.collect(sendings, self.archive(sendings, name))

    @precondition(senders)
    @rule()
    def collect_moodle(self):
        sendings = [self.sending(id, "moodle") for id in self.some(self.senders())]
        if all(self.term.knows(*sending) for sending in sendings):
            return  # the model does not tell whether the worksheet alone makes a step for undo
        sheet = invented.worksheet(
            self.room.root / "worksheet.csv",
            sent={PEOPLE[id]: f"{time:%A, %d %B %Y, %I:%M %p}" for id, _, time in sendings},
            status={PEOPLE[id]: "Submitted for grading" for id, _, _ in sendings},
            people=[PEOPLE[id] for id in self.term.roster],
            language="en",
        )
        sent = self.archive(sendings, lambda person, _: invented.moodle_entry(person, "sums.ipynb"))
        self.collect(sendings, sent, "--worksheet", sheet)

    @precondition(senders)
    @rule()
    def collect_a_mailed_file(self):
        id, _, time = sending = self.sending(self.random.choice(self.senders()), "mail")
        folder = Classroom(self.room.root / "mail").submit(id, self.notebook(*sending[:2]), SHEET)
        options = ("--student", id, "--at", f"{time:%Y-%m-%d %H:%M}")
        self.collect([sending], folder / "sums.ipynb", *options, dated_by_staff=True)

    @precondition(lambda self: len(self.senders()) > 2)
    @rule()
    def collect_with_no_time(self):
        id, work = self.random.choice(self.senders()), self.new_work()
        if (id, work) not in self.notebooks:
            self.sent.append((id, work, None))
            self.collect(self.sent[-1:], self.archive(self.sent[-1:], "{0.id}/sums.ipynb".format))

    @precondition(lambda self: self.term.collects)
    @rule()
    def undo(self):
        self.term.undo()
        self.run("collect", "--undo")

    # Deadlines

    @rule()
    def set_deadline(self):
        end, percent = self.random.choice([*DEADLINES, FUTURE]), self.random.choice([0, 10, 15, 40])
        self.term.deadline, self.term.percent_per_day = Deadline(end), percent
        self.run("deadline", f"{end:%Y-%m-%d %H:%M}", "--penalty", percent)

    @precondition(lambda self: self.term.deadline)
    @rule()
    def extend(self):
        id, student = self.someone()
        later = [end for end in (*DEADLINES, FUTURE) if end > self.term.deadline.end]
        if student.extension and self.chance(0.5):
            student.extension = None
            self.run("extend", id, "none")
        elif later:
            student.extension = Deadline(self.random.choice(later))
            self.run("extend", id, f"{student.extension.end:%Y-%m-%d %H:%M}")

    @rule()
    def close_or_reopen(self):
        undo = self.term.closed_at < inf and self.chance(0.6)
        self.term.closed_at = inf if undo else tick()
        self.run("close", *(["--undo"] if undo else []))

    # Marks

    def graded(self):
        return [id for id, student in self.term.roster.items() if student.is_graded]

    @precondition(lambda self: any(s.counting and not s.is_graded for s in self.term.roster.values()))
    @rule()
    def grade(self):
        if any(student.counting and not student.is_graded for student in self.term.students.values()):
            self.term.grade()
            self.run("grade", "--jobs", 1)

    @precondition(graded)
    @rule()
    def mark_by_hand(self):
        for id in self.some(self.graded()):
            student = self.term.students[id]
            question = WRITTEN if self.chance(0.8) else self.random.choice(list(self.term.points))
            share = Fraction(self.random.randint(0, 4), 4)
            student.manual[question, student.counting.work.answer(question)] = share
            self.run(
                "override", id, float(share * self.term.points[question]), "--question", question, *REASON
            )

    @rule()
    def override(self):
        id, student = self.someone()
        score = self.random.randint(0, self.term.maximum) if student.override is None else "none"
        student.override = None if score == "none" else Fraction(score, self.term.maximum)
        self.run("override", id, score, *REASON)

    @rule()
    def excuse(self):
        id, student = self.someone()
        student.excused = not student.excused
        self.run("excuse", id, *REASON, *([] if student.excused else ["--undo"]))

    @precondition(lambda self: self.changes_left["points"] and self.graded())
    @rule()
    def change_points(self):
        self.changes_left["points"] -= 1
        points = dict(self.term.points)
        question = self.random.choice(list(points))
        if question != WRITTEN and len(points) > 2 and self.chance(0.5):
            del points[question]
        else:
            points[question] = self.random.choice([n for n in (1, 2, 5, 6) if n != points[question]])
        note(f"  the points are now {points}")
        lines = [
            'title.en = "Sums"',
            'exercises = ["sums"]',
            f"drop = {[q for q in POINTS if q not in points]}",
        ]
        lines += [f"points.{question} = {worth}" for question, worth in points.items()]
        (self.room.root / "source" / SHEET / "assignment.toml").write_text("\n".join(lines))
        if self.chance(0.5):
            self.run("regrade", "--jobs", 1)
            self.agrees()
        self.term.points = points
        self.term.grade()
        self.run(*self.random.choice([("regrade", "--apply"), ("grade",)]), "--jobs", 1)

    # What goes out

    @precondition(graded)
    @rule()
    def feedback(self):
        solutions = self.chance(0.5)
        if solutions and not self.term.is_closed:
            self.run("feedback", "--solutions", status=1)
            solutions = False
        self.term.give_feedback(solutions)
        self.run("feedback", *(["--solutions"] if solutions else []))

    @rule()
    def export(self):
        scale, missing_zero = self.random.choice([None, 20, 7]), self.chance(0.7)
        note(f"riskgrader export {scale=} {missing_zero=}")
        agreement.check_exports(self.room, self.term, scale, missing_zero)

    @invariant()
    def agrees(self):
        agreement.check_marks(self.room, self.term)
        agreement.check_gradebook(self.room, self.term)
        agreement.check_pages(self.room, self.term)


def enrol(room, ids, sync):
    people, file = [PEOPLE[id] for id in ids], room.root / "class.csv"
    room.run("roster", invented.simple_roster(file, people), *(["--sync"] if sync else []))
    room.run("roster", invented.canvas_gradebook(file, people=people))  # for the usernames


def first_day(folder):
    """Every term starts from a copy of this course, since releasing takes seconds."""
    Classroom(folder).run("init", "template")
    room = Classroom(folder / "template")
    shutil.rmtree(room.root / "source")
    shutil.copytree(Path(__file__).with_name(SHEET), room.root / "source" / SHEET)
    (room.root / ".secret").write_text("fixed, so that tests see the same data on every run")
    (room.root / "riskgrader.toml").write_text('timezone = "Europe/Paris"\n')
    enrol(room, FIRST_ENROLLED, sync=False)
    room.run("release", SHEET, *(f"--student={id}" for id in FIRST_RELEASED))
    return room.root


def test_random_terms_agree_with_the_model(tmp_path):
    template = first_day(tmp_path)
    played = []

    def new_term():
        played.append(RandomTerm(template))
        return played[-1]

    if other := os.environ.get("TERM_SEED"):
        new_term = seed(int(other))(new_term)
    search = settings(
        max_examples=int(os.environ.get("TERMS", sample(1, of=5))),
        stateful_step_count=30,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(new_term, settings=search)
    for machine in played:
        agreement.check_exports(machine.room, machine.term, scale=20, missing_zero=True)
    agreement.check_stock_export(played[-1].room, played[-1].term)
