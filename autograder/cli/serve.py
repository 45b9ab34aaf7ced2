"""The command that runs the web application."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import command, current_course, say


@command
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="The public address, behind a proxy.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the sign-in link here.")] = True,
) -> None:
    """Run the course from a browser, and print the instructor's sign-in link. An empty folder becomes a course."""
    import webbrowser

    from autograder.services.accounts import owner, sign_in_link
    from autograder.services.new_course import create_course
    from autograder.web import server

    course = current_course() if any(Path.cwd().iterdir()) else create_course(Path.cwd(), "en")

    def ready(address: str) -> None:
        link = sign_in_link(course, owner(course), address)
        say(f"Sign in at {link}")
        say("Keep that link to yourself. Ctrl+C stops the server.")
        sys.stdout.flush()
        if browser:
            webbrowser.open(link)

    with suppress(KeyboardInterrupt):
        server.serve(course, host, port, url and url.rstrip("/"), ready)
