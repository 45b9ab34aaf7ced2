"""The term's marks and totals, and how they are weighted."""

from contextlib import suppress

from flask import Blueprint, abort, request, url_for
from werkzeug import Response
from wtforms import FieldList, FormField, HiddenField, StringField
from wtforms import Form as Subform
from wtforms.validators import InputRequired, Length

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.weighting import Category, Weighting, read_weighting
from autograder.services.roster import groups_of, in_class_order
from autograder.services.term import read_term, set_weighting, term_as_csv, term_as_json
from autograder.web.access import for_instructors, for_staff
from autograder.web.context import course, language, person
from autograder.web.forms import Form, NumberField
from autograder.web.menus import in_menu
from autograder.web.pagination import paged
from autograder.web.responses import done, download, page
from autograder.web.wording import t

pages = Blueprint("term", __name__, url_prefix="/term")

SPARE_CATEGORIES = 2  # blank rows, in which to add some
MOST_ROWS = 200


class AssignmentRow(Subform):
    assignment = HiddenField()
    weight = NumberField()
    category = HiddenField()  # the number of a row below; the template offers them


class CategoryRow(Subform):
    title = StringField(validators=[Length(max=60)])
    weight = NumberField()
    best = NumberField()


class WeightsForm(Form):
    scale = NumberField("term.scale", [InputRequired()])
    assignments = FieldList(FormField(AssignmentRow), max_entries=MOST_ROWS)
    categories = FieldList(FormField(CategoryRow), max_entries=MOST_ROWS)


@pages.get("")
@for_staff
@in_menu("main", 40, "term.title")
def show() -> Response:
    term = read_term(course(), person().looks_after)
    group, only_waiting = request.args.get("group", ""), "waiting" in request.args
    rows = [
        row for row in term.rows if group in ("", row.student.group) and (row.waits_for or not only_waiting)
    ]
    rows.sort(key=lambda row: in_class_order(row.student))
    totals = [row.total for row in term.rows if row.total is not None]
    return page(
        "staff/term.html",
        term=term,
        listing=paged(rows),
        filters={"group": group, "waiting": only_waiting},
        groups=groups_of(row.student for row in term.rows),
        mean=sum(totals) / len(totals) if totals else None,
        waiting=sum(bool(row.waits_for) for row in term.rows),
        is_instructor=person().role == "instructor",
    )


@pages.get("/download")
@for_staff
def export() -> Response:
    if (to := request.args.get("to", "csv")) not in ("csv", "json"):
        abort(404)
    term = read_term(course(), person().looks_after)
    if to == "json":
        return download("term.json", term_as_json(term))
    return download("term.csv", term_as_csv(term, language()).encode("utf-8-sig"))


@pages.route("/weights", methods=["GET", "POST"])
@for_instructors
def weights() -> Response:
    form = WeightsForm(data=_filled_in() if request.method == "GET" else None)
    if form.validate_on_submit():
        with form.showing_refusals():
            set_weighting(course(), _weighting(form))
            return done(url_for(".show"), t("term.saved"))
    return page("staff/term_weights.html", form=form)


def _filled_in() -> dict[str, object]:
    weighting = Weighting()
    with suppress(Problem):  # saving the form mends the file
        weighting = read_weighting(course())
    numbers = {name: str(number) for number, name in enumerate(weighting.categories)}
    assignments = [
        {
            "assignment": name,
            "weight": weighting.weights.get(name, 1),
            "category": numbers.get(weighting.category_of(name) or "", ""),
        }
        for name in course().assignments()
    ]
    categories = [
        {"title": name, "weight": its.weight, "best": its.best} for name, its in weighting.categories.items()
    ]
    return {
        "scale": weighting.scale,
        "assignments": assignments,
        "categories": categories + [{}] * SPARE_CATEGORIES,
    }


def _weighting(form: WeightsForm) -> Weighting:
    alone, categories = {row["assignment"] or "": row["weight"] for row in form.assignments.data}, {}
    for number, row in enumerate(form.categories.data):
        if members := [
            its["assignment"] or "" for its in form.assignments.data if its["category"] == str(number)
        ]:
            name = (row["title"] or "").strip() or t("term.category-number", number=number + 1)
            if name in categories:
                raise Problem(Message("term.same-name", name=name))
            if row["best"] is not None and not row["best"].is_integer():
                raise Problem(Message("term.bad-best", name=name, most=len(members)))
            weight = len(members) if row["weight"] is None else row["weight"]
            categories[name] = Category(members, weight, None if row["best"] is None else int(row["best"]))
            alone = {assignment: its for assignment, its in alone.items() if assignment not in members}
    weights = {name: weight for name, weight in alone.items() if weight not in (None, 1)}
    return Weighting(form.scale.data or 0, weights, categories)
