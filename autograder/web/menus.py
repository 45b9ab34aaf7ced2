"""The links at the top of every page, and the tabs of an assignment or of the settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from flask import current_app, request, url_for

from autograder.web.access import View, may_open
from autograder.web.wording import t

Menu = Literal["main", "assignment", "settings"]


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    current: bool


def in_menu(menu: Menu, place: int, label: str) -> Callable[[View], View]:
    """`label` is a key of language/pages/. Only those who may open the page see its link."""

    def mark(view: View) -> View:
        view.__dict__.setdefault("menus", {})[menu] = (place, label)
        return view

    return mark


def links(menu: Menu, **arguments: str) -> list[Link]:
    """A link is current on every page of its blueprint, unless one of those has a link of its own."""
    menus = {name: vars(view).get("menus", {}) for name, view in current_app.view_functions.items()}
    entries = sorted((its[menu], name) for name, its in menus.items() if menu in its)
    listed = [name for _, name in entries]
    near = [name for name in listed if name.partition(".")[0] == request.blueprint]
    current = request.endpoint if request.endpoint in listed else next(iter(near), None)
    return [
        Link(t(label), url_for(name, **arguments), name == current)  # type: ignore[arg-type]
        for (_, label), name in entries
        if may_open(name)
    ]
