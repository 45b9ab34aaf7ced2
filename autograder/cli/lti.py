"""The command that connects the course to a learning platform."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli.app import command, counted, current_course, say, say_table
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.model.course import Course

REGISTERING, PEOPLE, MARKS = "Registering", "People", "Marks"


def _text(metavar: str, panel: str, help: str) -> Any:
    return typer.Option(metavar=metavar, rich_help_panel=panel, help=help)


def _flag(name: str, panel: str, help: str) -> Any:
    return typer.Option(name, rich_help_panel=panel, help=help)


@command
def lti(
    url: Annotated[
        str | None,
        _text("ADDRESS", REGISTERING, "The server's public address: print what the platform needs."),
    ] = None,
    issuer: Annotated[str | None, _text("ID", REGISTERING, "Register by hand: the platform's id.")] = None,
    client_id: Annotated[str, _text("ID", REGISTERING, "With --issuer: the id that it gave us.")] = "",
    login_url: Annotated[str, _text("ADDRESS", REGISTERING, "With --issuer: for authentication.")] = "",
    token_url: Annotated[str, _text("ADDRESS", REGISTERING, "With --issuer: for access tokens.")] = "",
    keys_url: Annotated[str, _text("ADDRESS", REGISTERING, "With --issuer: its public key set.")] = "",
    audience: Annotated[str, _text("ID", REGISTERING, "With --issuer: Brightspace's OAuth2 audience.")] = "",
    accept: Annotated[str | None, _text("CODE", REGISTERING, "Accept a course that has launched.")] = None,
    decline: Annotated[str | None, _text("CODE", REGISTERING, "Take such a course off the list.")] = None,
    disconnect: Annotated[
        bool, _flag("--disconnect", REGISTERING, "Forget the platform and its users.")
    ] = False,
    roster: Annotated[
        bool, _flag("--roster", PEOPLE, "Show what the platform's roster would change.")
    ] = False,
    apply: Annotated[bool, _flag("--apply", PEOPLE, "With --roster: make those changes.")] = False,
    sync: Annotated[bool, _flag("--sync", PEOPLE, "With --apply: those absent from it have left.")] = False,
    user: Annotated[
        str | None, _text("ID", PEOPLE, "A user of the platform, for one of the next five.")
    ] = None,
    student: Annotated[str | None, _text("ID", PEOPLE, "Join them to this student.")] = None,
    staff: Annotated[str | None, _text("ID", PEOPLE, "Join them to this staff account.")] = None,
    add: Annotated[bool, _flag("--add", PEOPLE, "Add them to the roster.")] = False,
    aside: Annotated[bool, _flag("--aside", PEOPLE, "Leave them out.")] = False,
    detach: Annotated[bool, _flag("--detach", PEOPLE, "Undo their join, and end its sessions.")] = False,
    column: Annotated[
        str | None, _text("ASSIGNMENT", MARKS, "Add a column for one with no activity.")
    ] = None,
    send: Annotated[
        bool, _flag("--send", MARKS, "Send published marks now. A server does it unasked.")
    ] = False,
    resend: Annotated[bool, _flag("--resend", MARKS, "Send every mark again, as after a restore.")] = False,
) -> None:
    """Connect to a learning platform by LTI 1.3, or show how the connection stands."""
    from autograder.model.lti import Registration
    from autograder.services.lti import connection, marks
    from autograder.system.progress import no_stages

    if sum(map(bool, (student, staff, add, aside, detach))) != bool(user):
        raise typer.BadParameter("--user goes with one of --student, --staff, --add, --aside and --detach")
    if (apply and not roster) or (sync and not apply):
        raise typer.BadParameter("--sync needs --apply, which needs --roster")
    required = (issuer, client_id, login_url, token_url, keys_url)
    if (any(required) or audience) and not all(required):
        raise typer.BadParameter(
            "give --issuer, --client-id, --login-url, --token-url and --keys-url together"
        )
    course = current_course()
    if disconnect:
        connection.disconnect(course)
    if issuer:
        connection.register(course, Registration(issuer, client_id, login_url, token_url, keys_url, audience))
    if url:
        _say_addresses(course, url.rstrip("/"))
    if accept:
        connection.accept(course, accept)
    if decline:
        connection.decline(course, decline)
    if user:
        _settle(course, user, student, staff, add, aside)
    if roster:
        _roster(course, apply, sync)
    if column:
        say("\n".join(marks.add_platform_column.run(course, column, no_stages).lines))
    if send or resend:
        marks.retry_now(course, everything=resend)
        say(f"{counted(marks.send_marks(course), 'mark')} sent or withdrawn.")
    if _say_standing(course) and (send or resend):
        raise typer.Exit(1)


def _say_addresses(course: "Course", root: str) -> None:
    from autograder.model.lti import ToolAddresses
    from autograder.services.lti.connection import current_setup, invitation

    tool = ToolAddresses(root)
    if not current_setup(course):
        say(f"For dynamic registration, once and within 7 days: {invitation(course, tool)}")
    rows = [
        ("Tool and redirection", tool.launch),
        ("Public key set", tool.keys),
        ("Initiate login", tool.login),
        ("Content selection", tool.choose),
    ]
    say_table(("By hand", "Address"), rows)


def _settle(
    course: "Course", user: str, student: str | None, staff: str | None, add: bool, aside: bool
) -> None:
    from autograder.services.lti import users

    if student:
        users.join_student(course, user, student)
    elif staff:
        users.join_staff(course, user, staff)
    elif add:
        with showing(users.add_student(course, user)) as added:
            say(f"Added {added.name} as {added.id}.")
    elif aside:
        users.set_aside(course, user)
    else:
        users.detach(course, user)


def _roster(course: "Course", apply: bool, sync: bool) -> None:
    from autograder.services.lti import roster
    from autograder.system.progress import no_stages

    say("\n".join(roster.read_platform_roster.run(course, "", no_stages).lines))
    plan = roster.roster_plan(course)
    assert plan, "a roster with no learner is refused"
    rows = [
        *((user.id, user.label, f"add as {student.id}") for user, student in plan.added),
        *((user.id, user.label, f"join to {student.id}") for user, student in plan.joined),
        *((user.id, user.label, doubt) for user, doubt in plan.doubts),
        *(("", student.name, "fill in, or enrol again") for student in plan.updated),
        *(("", student.name, "not on the platform") for student in plan.absent),
    ]
    say_table(("User", "Name", "Change"), rows)
    if apply:
        add, leavers = [user.id for user, _ in plan.added], roster.leavers_code(plan) if sync else ""
        applied = roster.apply_platform_roster.run(
            course, "", no_stages, add=add, leave_out=[], leavers=leavers
        )
        say("\n".join(applied.lines))
    else:
        say("Nothing has changed. Leave out any assistant with --user ID --aside, then add --apply.")


def _say_standing(course: "Course") -> bool:
    """Whether some marks cannot be sent."""
    from autograder.services.lti.connection import current_setup
    from autograder.services.lti.standing import standing
    from autograder.services.lti.users import people

    if (setup := current_setup(course)) is None:
        say("No platform is registered. `riskgrader lti --url ADDRESS` prints what it needs.")
        return False
    accepted = setup.context.title if setup.context else "none yet: open riskgrader from it, then accept it"
    say(f"Platform: {setup.registration.issuer}. Course: {accepted}.")
    if setup.offered:
        offers = [
            (o.code, o.title, o.id, o.deployment, o.opened_by, " ".join(o.origins)) for o in setup.offered
        ]
        say_table(("To --accept", "Course", "Id", "Deployment", "Opened by", "Services at"), offers)
    if waiting := people(course).waiting:
        rows = [
            (each.user.id, each.user.name, each.user.email, each.user.number, each.why) for each in waiting
        ]
        say_table(("User", "Name", "Email", "Number", "Waits because"), rows)
    now = standing(course, setup)
    if now.sendings:
        sent = [
            (s.assignment, s.reach.published, s.arrived if s.has_column else "no column")
            for s in now.sendings
        ]
        say_table(("Assignment", "Published", "On the platform"), sent)
    for trouble in now.troubles:
        say(f"{trouble.assignment}: {trouble.message}")
    return bool(now.troubles)
