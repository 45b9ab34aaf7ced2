"""The commands for staff's accounts, and for the course's own history."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import command, current_course, say, say_table

if TYPE_CHECKING:
    from autograder.model.course import Course
    from autograder.model.person import Person


@command
def staff(
    who: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A member's name, email or id.")] = None,
    role: Annotated[
        Literal["instructor", "assistant"] | None, typer.Option(help="Adds them if they are new.")
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(
            help="A tutorial group of an assistant's, or `none` for students in no group. Repeatable."
        ),
    ] = None,
    email: Annotated[str | None, typer.Option(help="Their address.")] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Their new name.")] = None,
    url: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Print a sign-in link to the server there: theirs, or else your own."
        ),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="End all their links and sessions.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take them off the staff.")] = False,
) -> None:
    """List, add, change or remove those who can sign in to `serve`, or print a sign-in link."""
    from dataclasses import replace

    from autograder.language.message import Message
    from autograder.model.errors import Problem
    from autograder.model.person import Person
    from autograder.services import accounts
    from autograder.services import staff as members

    edits = role or group or email is not None or rename
    if not who and (edits or revoke or remove):
        raise typer.BadParameter("give the member's NAME")
    if remove and (edits or url or revoke):
        raise typer.BadParameter("--remove goes with no other option")
    course = current_course()
    if not who:
        if url:
            _say_link(course, accounts.owner(course), url)
        else:
            _say_staff(members.list_staff(course))
        return
    known = members.find_member(course, who)
    if not (person := known or (role and Person(role, "", who))):
        raise Problem(Message("staff.unknown", given=who))
    if remove:
        members.remove_member(course, person.id)
        say(f"{person.label} is off the staff, and signed out.")
        return
    if edits:
        person = replace(
            person,
            role=role or person.role,
            name=rename or person.name,
            email=person.email if email is None else email,
            groups=tuple(members.NO_GROUP if name == "none" else name for name in group or person.groups),
        )
        person = members.edit_member(course, person) if known else members.add_member(course, person)
    _say_staff([person])
    if revoke:
        accounts.revoke(course, person)
        say("Their links and sessions have ended.")
    if url:
        _say_link(course, person, url)


@command
def changes() -> None:
    """List the changes of the roster, the settings, the staff and the assignments, with their authors."""
    from autograder.services.course_history import course_changes, in_words

    course = current_course()
    zone = course.settings.timezone
    rows = (
        (f"{e.at.astimezone(zone):%Y-%m-%d %H:%M}", e.what, e.by) for e in in_words(course_changes(course))
    )
    say_table((f"When ({zone})", "Change", "By"), rows)


def _say_staff(people: list["Person"]) -> None:
    from autograder.services.staff import rights_of

    say_table(
        ("Id", "Name", "Email", "Role"),
        ((p.id, p.name or None, p.email or None, rights_of(p)) for p in people),
    )


def _say_link(course: "Course", person: "Person", address: str) -> None:
    from autograder.services.staff import invite

    invitation = invite(course, person, address)
    say(invitation.link)
    until = invitation.expires.astimezone(course.settings.timezone)
    say(f"Whoever has it signs in as {person.label}, until {until:%Y-%m-%d %H:%M}.")
