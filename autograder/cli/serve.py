"""The command that runs the web application."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from autograder.cli.app import command, current_course, say

if TYPE_CHECKING:
    from autograder.model.course import Course

LOOPBACK = "127.0.0.1"


@command
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="The public address, behind a proxy.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the sign-in link here.")] = True,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
    ] = None,
    link: Annotated[
        bool, typer.Option(help="Print the sign-in link. Turn it off where the output is logged.")
    ] = True,
    log_requests: Annotated[
        bool, typer.Option("--log-requests", help="Log a line for each request, which names nobody.")
    ] = False,
) -> None:
    """Run the course from a browser, and print the instructor's sign-in link. An empty folder becomes a course."""
    from autograder.services.new_course import create_course
    from autograder.web.public import sound_address

    url = None if url is None else sound_address(url)
    course = current_course() if any(Path.cwd().iterdir()) else create_course(Path.cwd(), "en")
    run_server(
        course,
        host,
        port,
        url,
        "",
        browser=browser,
        scheduler=scheduler,
        link=link,
        log_requests=log_requests,
    )


def run_server(
    course: "Course",
    host: str,
    port: int,
    url: str | None,
    page: str,
    *,
    browser: bool,
    scheduler: str | None = None,
    link: bool = True,
    log_requests: bool = False,
) -> None:
    from autograder.services.serving import record_address
    from autograder.web import server

    def ready(address: str) -> None:
        record_address(course, address)
        if link:
            offer_link(course, address, page, browser=browser)
            say("Ctrl+C stops the server.")
        else:
            say(f"Serving at {address}. For a sign-in link, run `riskgrader staff --url {address}`.")
        sys.stdout.flush()

    with suppress(KeyboardInterrupt):
        server.serve(course, host, port, url, ready, scheduler, log_requests=log_requests)


def offer_link(course: "Course", address: str, page: str, *, browser: bool) -> None:
    """The link signs the instructor in, and leads to `page` or else to the first one."""
    import webbrowser

    from autograder.services.accounts import owner, sign_in_link

    link = sign_in_link(course, owner(course), address) + (f"?next={quote(page)}" if page else "")
    say(f"Sign in at {link}")
    say("Keep that link to yourself.")
    sys.stdout.flush()
    if browser:
        webbrowser.open(link)
