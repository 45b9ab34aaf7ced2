"""Rubric items, and identical answers."""

import random

from autograder.services.overview import current_marks
from tests.marking.markers import Tab, address, stored

EDIT, DELETE = "form:has([name$=-points])", "form:has([name=delete])"


def scores(room):
    return [row["questions"]["why"]["score"] for row in room.export().values()]


def test_changing_or_deleting_an_item_changes_all_who_have_it(room, me):
    first = Tab.open(me, "s1").add("No remedy", "-1", text_fr="Aucun remède")
    remedy, vague = first.add("Vague", "3,5").items
    Tab.open(me, "s2").send(ticked=remedy, score="2,5")
    Tab.open(me, "s3").send(score="3")
    Tab.open(me, "s4").send(ticked=remedy, comment="Relisez.")
    assert scores(room) == [0, 2.5, 3, 3]
    room.run("feedback", "quiz", "--student", "s4")
    current_marks(room.course, "quiz")
    room.run("rubric", "quiz", "why", "--item", remedy, "--fr", "Pas de remède")
    assert "Pas de remède" in current_marks(room.course, "quiz")[3].questions["why"].comment
    rubric = Tab.open(me, "s1", page="rubric")
    changed = rubric.send(
        form=EDIT, **{f"item{remedy}-points": "0,25", f"item{remedy}-text_fr": "Et le remède"}
    )
    assert "3 answers" in changed.page.words
    assert scores(room) == [0.25, 3.25, 3, 3.75]
    me.site.finish_tasks()
    assert "<li>Et le remède (−0,25)</li>" in (room.root / "feedback/s4/quiz/quiz.html").read_text()
    assert "Someone else changed" in rubric.send(422, form=EDIT, **{f"item{remedy}-points": "2"}).page.words
    stale = Tab.open(me, "s3")
    changed.send(form=DELETE)
    assert scores(room) == [0.5, 3.5, 3, 4]
    assert room.export()["s4"]["questions"]["why"]["comment"] == "Relisez."
    assert stale.send(422, ticked=remedy).items == [vague]
    history = room.run("history", "quiz", "s4").out
    assert all(words in history for words in ("3 → 3.75", "the rubric changed", "(−0.25) deleted"))


def test_scores_follow_any_series_of_changes_from_the_command_line(room):
    rng, points, ticked = random.Random(3), {}, {}
    for id in (1, 2, 3):
        points[id] = rng.choice([0, 0.5, 1.5, 3])
        room.run("rubric", "quiz", "why", "--en", f"Item {id}", "--points", f"+{points[id]}")
    for _ in range(6):
        student, id = rng.choice(["s1", "s2", "s3"]), rng.choice(list(points))
        ticked[student] = rng.sample(list(points), rng.randint(1, 3))
        room.run("score", "quiz", student, "why", *(f"--item={item}" for item in ticked[student]))
        points[id] = rng.choice([0, 0.25, 1, 2.5, 4])
        room.run("rubric", "quiz", "why", "--item", id, "--points", points[id])
        expected = [
            ticked.get(f"s{n}") and min(4, sum(map(points.get, ticked[f"s{n}"]))) for n in (1, 2, 3, 4)
        ]
        assert scores(room) == expected
    room.run("override", "quiz", "s1", "2", "--question", "why", "--reason", "appeal")
    for id in points:
        room.run("rubric", "quiz", "why", "--item", id, "--delete")
    assert scores(room)[0] == 2


def test_a_bad_item_saves_nothing(room, me):
    tab = Tab.open(me, "s1")
    for text, points, way in (
        ("", "1", "off"),
        ("A", "", "off"),
        ("A", "5", "off"),
        ("A", "-1", "on"),
        ("A", "1", []),
    ):
        tab.send(422, text_en=text, points=points, way=way, score="1")
    tab.send(422, text_en="A", points="1", way="off", score="9")
    assert (Tab.open(me, "s1").items, stored(room, "s1")[0]) == ([], None)


def test_an_assistant_marks_their_groups_and_changes_no_item(room, site):
    assistant = site.assistant("A")
    tab = Tab.open(assistant, "s2").add("No remedy", "1")
    assert all(words in tab.page.words for words in ("Answer 2 of 2", "1 to mark"))
    assert "identical" not in tab.page.words
    for page in ("marking", "identical", "notebook-of"):
        assistant.get(address("s3", page=page), status=404)
    assistant.post(address("s3"), {"score": "1"}, status=404)
    assistant.post(f"/assignments/quiz/rubric-item/{tab.items[0]}/why", {"delete": "yes"}, status=403)
    theirs = Tab.open(site.instructor(), "s3").value("[name=version]")
    copied = {"version": tab.value("[name=version]"), "twin": f"s3 {theirs}"}
    assistant.post(address("s2", page="identical"), copied, status=422)
    assert scores(room) == [None, 3, None, None]


def test_identical_answers_are_shown_with_their_own_model_answers_and_marked_together(room, me):
    tab = Tab.open(me, "s2")
    assert "2 identical answers" in tab.page.words
    choice = tab.add("No remedy", "2", comment="And then?", go="identical")
    assert "twin" not in choice.fields(), "each has other numbers, so the marker chooses"
    assert len({model.text for model in choice.page.soup.select(".eyebrow + .cells")}) == 3
    both = [box["value"] for box in choice.page.soup.select("[name=twin]")]
    Tab.open(me, "s4").send(score="1")
    refused = choice.send(422, twin=both)
    assert scores(room) == [None, 2, None, 1]
    assert "1 other answer" in refused.send().page.words
    assert scores(room) == [None, 2, 2, 1]
    assert room.export()["s3"]["questions"]["why"]["comment"] == "- No remedy (−2)\n\nAnd then?"
    assert "not identical" in room.run("score", "quiz", "s2", "why", "--also", "s1", status=1).err
    room.run("score", "quiz", "s2", "why", "--points", "0,5", "--also", "s4")
    assert scores(room) == [None, 0.5, 2, 0.5]


def test_the_same_code_is_suggested_only_where_the_right_answer_is_the_same(me):
    def suggested(question):
        choice = Tab.open(me, "s2", question).send(score="0", go="identical")
        return [twin.split()[0] for twin in choice.fields().get("twin", [])]

    assert suggested("richer") == ["s1", "s3", "s4"]
    assert suggested("slope") == []
