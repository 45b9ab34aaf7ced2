"""Use the web application as a person would: quickly in this process, or as a real server."""

import re
import signal
from dataclasses import dataclass

from bs4 import BeautifulSoup

from autograder.gradebook.accounts import save_staff
from autograder.gradebook.database import transaction
from autograder.model.person import Person
from autograder.services.accounts import find_person, owner, sign_in_link
from autograder.services.task_runner import carry_out
from autograder.services.tasks import unfinished_tasks
from autograder.web.app import create_app


class Site:
    """The application of a `Classroom`. Its tasks wait until `finish_tasks`."""

    def __init__(self, room):
        self.room, self.app = room, create_app(room.course)
        self.app.testing = True

    def nobody(self):
        return Visitor(self, self.app.test_client())

    def signed_in(self, person):
        visitor = self.nobody()
        assert visitor.client.get(sign_in_link(self.room.course, person, "")).status_code == 303
        return visitor

    def instructor(self):
        return self.signed_in(owner(self.room.course))

    def assistant(self, *groups, name="Invented assistant"):
        person = Person("assistant", name.replace(" ", "-"), name, groups=groups)
        with transaction(self.room.course, write=True) as db:
            save_staff(db, person)
        return self.signed_in(person)

    def student(self, id):
        return self.signed_in(find_person(self.room.course, f"student:{id}"))

    def finish_tasks(self):
        while waiting := unfinished_tasks(self.room.course):
            carry_out(self.room.course.root, waiting[0])


@dataclass
class Visitor:
    site: Site
    client: object

    def get(self, path, status=200):
        return _read(self.client.get(path, follow_redirects=True), status)

    def post(self, path, data=None, status=200):
        """Sends the form with its CSRF token, lets any task finish, and gives the page that follows."""
        token = self.get("/sign-in").soup.select_one("[name=csrf_token]")["value"]
        answer = self.client.post(path, data={"csrf_token": token, **(data or {})})
        self.site.finish_tasks()
        return self.get(answer.location, status) if answer.status_code == 303 else _read(answer, status)


def _read(answer, status):
    """The answer gains `soup`, and `words`: the text of its main part, with plain spaces."""
    if answer.mimetype == "text/html":
        answer.soup = BeautifulSoup(answer.text, "html.parser")
        answer.words = " ".join((answer.soup.main or answer.soup).get_text(" ").split())
    assert answer.status_code == status, getattr(answer, "words", answer.status)
    return answer


class Server:
    """`riskgrader serve` on a free port of the loopback, for a `with` block."""

    def __init__(self, room, *options, port=0, command="autograder"):
        self.process = room.start(command, "serve", "--no-browser", "--port", port, *options)
        printed = ""
        while not (found := re.search(r"(http\S+)/sign-in/\S+", printed)):
            printed += (line := self.process.stdout.readline())
            assert line, printed
        self.link, self.address = found[0], found[1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.send_signal(signal.SIGTERM)
        self.log = self.process.communicate(timeout=30)[0]
