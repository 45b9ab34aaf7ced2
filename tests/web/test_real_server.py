"""What the real server keeps when several work at once, and when it is killed."""

import time
from concurrent.futures import ThreadPoolExecutor

import requests
from bs4 import BeautifulSoup

from autograder.gradebook.accounts import save_staff
from autograder.gradebook.database import transaction
from autograder.model.person import Person
from autograder.services.accounts import sign_in_link
from autograder.services.marks import history
from autograder.services.tasks import read_task
from tests.classroom import code
from tests.grading.bench import insert
from tests.marking.markers import address, stored
from tests.platforms.invented import zipped
from tests.web.site import Server

PATIENCE_SECONDS = 240
SWAPPED = "slope = np.polyfit(salary, gpa, 1)[0]"  # it earns a quarter of 2 points, and what follows is right


class Remote:
    """Someone who has opened their link."""

    def __init__(self, server, link):
        self.session, self.root = requests.Session(), server.address
        self.session.trust_env = False
        self.session.get(link).raise_for_status()

    def send(self, path, selector, files=None, **typed):
        form = BeautifulSoup(self.session.get(self.root + path).text, "html.parser").select_one(selector)
        hidden = {field["name"]: field.get("value", "") for field in form.select("[type=hidden]")}
        answer = self.session.post(self.root + form["action"], hidden | typed, files=files)
        assert answer.ok, BeautifulSoup(answer.text, "html.parser").select_one("[role=alert]").text
        return answer

    def drop(self, notebooks):
        """Gives the task."""
        archive = zipped({f"{id}/quiz.ipynb": notebook for id, notebook in notebooks.items()})
        answer = self.send(
            "/assignments/quiz", "form[action$=collect]", {"collect-archive": ("work.zip", archive)}
        )
        return int(answer.url.rpartition("/")[2])


def slow(notebook, seconds):
    return insert(notebook, code(f"import time\ntime.sleep({seconds})"), after="middle")


def wait_for(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.1)


def automatic_marks(room):
    return {id: row["auto_score"] for id, row in room.export().items()}


def test_two_markers_and_a_grading_run_lose_nothing(room):
    """The run regrades the very submissions that they are marking, and grades a new one."""
    for id in ("s1", "s2", "s3"):
        room.submit(id, slow(room.solved(id, slope=SWAPPED), 0.5))
    room.run("grade", "quiz")
    room.edit("source/quiz/line.py", "credit=0.25", "credit=0.5")
    markers = {
        Person("instructor", "a", "Marker A"): ("s1", "s3"),
        Person("instructor", "b", "Marker B"): ("s2",),
    }
    with transaction(room.course, write=True) as db:
        for person in markers:
            save_staff(db, person)

    def mark(person, remote):
        """Each save changes the score and the comment. Gives them, and whether the run was then under way."""
        saves = []
        while not read_task(room.course, task).finished:
            for id in markers[person]:
                score, comment = (len(saves) + 1) % 401 / 100, f"{person.name}, save {len(saves)}"
                remote.send(address(id), "#mark", score=str(score), comment=comment, go="stay")
                saves.append((id, score, comment, read_task(room.course, task).state == "running"))
                time.sleep(0.05)
        return saves

    with Server(room) as server, ThreadPoolExecutor() as threads:
        remotes = [Remote(server, sign_in_link(room.course, person, server.address)) for person in markers]
        task = remotes[0].drop({"s4": slow(room.solved("s4"), 1)})
        saved = dict(zip(markers, threads.map(mark, markers, remotes), strict=True))
    assert read_task(room.course, task).state == "done"
    assert automatic_marks(room) == {"s1": 10, "s2": 10, "s3": 10, "s4": 11}
    for person, ids in markers.items():
        for id in ids:
            own = [save for save in saved[person] if save[0] == id]
            assert any(while_grading for *_, while_grading in own)
            assert stored(room, id) == (own[-1][1], None, own[-1][2])
            by_hand = [event for event in history(room.course, "quiz", id) if "(manual)" in event.what]
            assert [(event.by, event.what.values["after"]) for event in by_hand] == [
                (person.name, score) for _, score, *_ in own
            ]


def test_a_server_killed_in_mid_grading_ends_with_the_same_marks(room):
    """Marks are saved each second, so those of the first three are in while the last still sleeps."""
    notebooks = {
        "s1": room.solved("s1"),
        "s2": room.solved("s2", slope=SWAPPED),
        "s3": slow(room.solved("s3", richer="richer = 'up'"), 1.1),
        "s4": slow(room.solved("s4", richer="richer = 'up'", slope=SWAPPED), 3.5),
    }
    with Server(room) as first:
        task = Remote(first, first.link).drop(notebooks)
        wait_for(lambda: any(automatic_marks(room).values()))
        first.kill()
    assert automatic_marks(room)["s4"] is None
    assert read_task(room.course, task).state == "running"
    with Server(room):
        wait_for(lambda: read_task(room.course, task).finished)
    assert read_task(room.course, task).state == "done"
    assert automatic_marks(room) == {"s1": 11, "s2": 9.5, "s3": 10, "s4": 8.5}
    for id in notebooks:
        assert [event.reason for event in history(room.course, "quiz", id) if event.student] == [
            "first graded"
        ]
    assert list((room.root / ".uploads").iterdir()) == []
