"""Fill in the marking form as a browser with no script would."""

from dataclasses import dataclass

from nbgrader.api import Gradebook

from tests.web.site import _read


def address(student, question="why", assignment="quiz", page="marking"):
    return f"/assignments/{assignment}/{page}/{question}?answer={student}"


@dataclass
class Tab:
    """A page that stays open, whatever happens meanwhile."""

    visitor: object
    page: object

    @classmethod
    def open(cls, visitor, *place, **more):
        return cls(visitor, visitor.get(address(*place, **more)))

    def fields(self, form="main form"):
        fields = {}
        for control in self.page.soup.select_one(form).select("input[name], textarea"):
            if control.get("type") not in ("checkbox", "radio") or control.has_attr("checked"):
                text = (
                    control.text.replace("\n", "\r\n")
                    if control.name == "textarea"
                    else control.get("value", "")
                )
                fields.setdefault(control["name"], []).append(text)
        return fields

    def send(self, status=200, form="main form", **typed):
        answer = self.visitor.client.post(
            self.page.soup.select_one(form)["action"],
            data=self.fields(form) | typed,
            headers={"Referer": "http://localhost/"},
            follow_redirects=True,
        )
        return Tab(self.visitor, _read(answer, status))

    def add(self, text, points, way="off", **more):
        return self.send(text_en=text, points=points, way=way, **more)

    def text(self, selector):
        return " ".join(self.page.soup.select_one(selector).get_text(" ").split())

    def value(self, selector):
        return self.page.soup.select_one(selector)["value"]

    @property
    def items(self):
        return [box["value"] for box in self.page.soup.select("[name=ticked]")]

    @property
    def at(self):
        return self.page.request.args.get("answer")


def stored(room, student, cell="why", assignment="quiz"):
    """The score, extra credit and comment, as nbgrader itself reads them."""
    with Gradebook(room.course.db_url, room.course.course_id) as book:
        grade = book.find_grade(cell, assignment, assignment, student)
        comment = book.find_comment(cell.removesuffix("-check"), assignment, assignment, student)
        return grade.manual_score, grade.extra_credit, comment.manual_comment


def write_elsewhere(room, student, **fields):
    with Gradebook(room.course.db_url, room.course.course_id) as book:
        grade = book.find_grade("why", "quiz", "quiz", student)
        for name, value in fields.items():
            setattr(grade, name, value)
        book.db.commit()
