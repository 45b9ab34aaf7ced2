"""A real server: behind nginx with the shipped configuration, on PostgreSQL, and unable to confine."""

import errno
import http.client
import io
import json
import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests
from bs4 import BeautifulSoup

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.services.accounts import find_person, sign_in_link
from autograder.services.health import Behind, health
from autograder.services.processes import start_child
from autograder.services.tasks import read_task, unfinished_tasks
from autograder.web.logs import Discreet
from autograder.web.public import sound_address
from tests.bridge.test_postgresql import running_server
from tests.classroom import REPOSITORY, Classroom
from tests.web.site import Server, Site

DEPLOY = REPOSITORY / "deploy"
MB = 1_000_000


def until(found):
    end = time.monotonic() + 300
    while not (value := found()):
        assert time.monotonic() < end
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Browser(requests.Session):
    def __init__(self, link, certificate=True):
        super().__init__()
        self.trust_env, self.verify, self.address = False, certificate, link.partition("/sign-in/")[0]
        self.first = self.get(link)

    def send_form(self, path, fields=(), files=None, referrer=None):
        page = self.get(f"{self.address}/sign-in")
        token = BeautifulSoup(page.text, "html.parser").select_one("[name=csrf_token]")["value"]
        fields, headers = {"csrf_token": token, **dict(fields)}, {"Referer": referrer or page.url}
        return self.post(self.address + path, fields, files=files, headers=headers)


def finished(room, answer):
    until(lambda: not unfinished_tasks(room.course))
    return read_task(room.course, int(re.search(r"/tasks/(\d+)", answer.url)[1]))


def link_of(room, student, address):
    return sign_in_link(room.course, find_person(room.course, f"student:{student}"), address)


@contextmanager
def nginx(folder, port, behind):
    """Only the names of the host, the ports and the files differ from what is shipped."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed: `apt install nginx-light`")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout marks.key -out marks.pem"
    subprocess.run(f"{request} {files}".split(), cwd=folder, check=True, capture_output=True)
    site = (DEPLOY / "nginx.conf").read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
    site = re.sub(r"/etc/ssl/\w+|/var/log/nginx", str(folder), site.replace(":8000", f":{behind}"))
    spools = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    top = f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/main.log; events {{}}"
    (folder / "conf").write_text(f"{top} http {{ access_log {folder}/other.log; {spools}\n{site} }}")
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "conf"]) as process:
        try:
            until(lambda: listens(port) or process.poll())
            yield str(folder / "marks.pem")
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def deployed(released_room, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    room = Classroom(shutil.copytree(released_room.root, folder / "course"))
    (room.root / "riskgrader.toml").write_text("[limits]\nnotebook_mb = 3\n")
    outer, inner = free_port(), free_port()
    address = f"https://127.0.0.1:{outer}/statistics"
    start = re.search(r"ExecStart=\S+ (.*) \$OPTIONS", (DEPLOY / "riskgrader.service").read_text())[1]
    arguments = [*start.replace("${PUBLIC_URL}", f"{address}/").split(), "--port", inner]
    with (
        nginx(folder, outer, inner) as certificate,
        (folder / "server.log").open("w") as log,
        room.start("autograder", *arguments, stdout=log) as server,
    ):
        try:
            until(lambda: listens(inner) or server.poll())
            link = re.search(r"https\S+", room.run("staff", "--url", address).out)[0]
            yield SimpleNamespace(
                room=room,
                folder=folder,
                address=address,
                port=inner,
                server=psutil.Process(server.pid),
                link=link,
                staff=Browser(link, certificate),
                student=Browser(link_of(room, "s1", address), certificate),
            )
        finally:
            server.send_signal(signal.SIGTERM)


def test_signing_in_and_forms_work_behind_the_proxy(deployed):
    staff = deployed.staff
    assert staff.first.status_code == 200
    assert staff.first.url.startswith(f"{deployed.address}/")
    (cookie,) = staff.cookies
    assert cookie.secure
    assert cookie.path == "/statistics"
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert staff.first.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert staff.get(deployed.address).status_code == 200
    targets = re.findall(r'(?:href|src|action)="(/[^"]*)"', staff.first.text)
    assert targets
    assert all(target.startswith("/statistics/") for target in targets)

    assert '<html lang="fr"' in staff.send_form("/language", {"language": "fr"}).text
    elsewhere = staff.send_form("/language", {"language": "en"}, referrer="https://other.example/statistics/")
    assert elsewhere.status_code == 400


def test_uploads_pass_up_to_their_own_limit_and_no_log_tells_of_them(deployed):
    room, student = deployed.room, deployed.student
    work = json.dumps(room.solved("s1", why="my private reasoning")).encode().ljust(2 * MB)
    sent = student.send_form("/my/quiz/uploads", files={"files": ("mine.ipynb", work)})
    assert sent.status_code == 200
    assert "/my/quiz/uploads/" in sent.url
    refused = student.send_form("/my/quiz/uploads", files={"files": ("mine.ipynb", work * 2)})
    assert refused.status_code == 413
    assert "3 MB" in " ".join(refused.text.split())

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("s2/quiz.ipynb", json.dumps(room.solved("s2")))
        packed.writestr("s2/data.bin", bytes(5 * MB))
    collecting = deployed.staff.send_form(
        "/assignments/quiz/collect", files={"collect-archive": ("a.zip", archive.getvalue())}
    )
    assert finished(room, collecting).state == "done"
    until(lambda: [room.export()[id]["auto_score"] for id in ("s1", "s2")] == [11, 11])
    assert deployed.staff.get(f"{deployed.address}/students/s1?q=Invented").status_code == 200
    assert student.get(deployed.link.replace("sign-in", "mistyped")).status_code == 404

    logs = {path.name: path.read_text() for path in deployed.folder.glob("*.log")}
    assert "POST 413" in logs["riskgrader.log"]
    for line in ("GET /sign-in/<token> 303 nobody", "POST /my/<assignment>/uploads 303 student"):
        assert line in logs["server.log"]
    for private in (deployed.link.rpartition(".")[2], "s1", "Invented", "private reasoning", "mine.ipynb"):
        assert private not in "".join(logs.values())


@pytest.mark.parametrize(
    ("who", "path", "chunked", "is_stored"),
    [
        (None, "/settings/backup", False, False),
        (None, "/settings/backup", True, False),
        (None, "/lti/launch", True, False),
        ("student", "/settings/backup", False, False),
        ("student", "/my/quiz/uploads", False, False),
        ("staff", "/language", False, False),
        ("staff", "/settings/backup", False, True),
    ],
)
def test_a_body_reaches_the_disk_only_from_someone_who_may_send_it(deployed, who, path, chunked, is_stored):
    def largest_open_file():
        files = Path(f"/proc/{deployed.server.pid}/fd").iterdir()
        return max(file.stat().st_size for file in files if file.exists())

    cookies = getattr(deployed, who).cookies if who else ()
    connection = http.client.HTTPConnection("127.0.0.1", deployed.port)
    connection.putrequest("POST", f"/statistics{path}")
    connection.putheader("Cookie", "; ".join(f"{cookie.name}={cookie.value}" for cookie in cookies))
    connection.putheader(*("Transfer-Encoding", "chunked") if chunked else ("Content-Length", 30 * MB))
    connection.endheaders(f"{30 * MB:x}\r\n".encode() if chunked else None)
    connection.send(bytes(29 * MB))  # far more than the system holds for a reader
    assert (largest_open_file() > MB) == is_stored
    connection.send(bytes(MB) + (b"\r\n0\r\n\r\n" if chunked else b""))
    assert connection.getresponse().status in (303, 400, 403, 413)
    connection.close()


def test_health_needs_no_session(deployed):
    answer = Browser(f"http://127.0.0.1:{deployed.port}/health").first
    assert answer.status_code == 200
    assert not answer.cookies
    assert answer.json() == {"gradebook": True, "workers": True, "confinement": True}


def test_health_tells_of_a_broken_gradebook_and_a_dead_worker(room):
    visitor = Site(room).nobody()
    (dead := start_child(int)).join()
    assert health(room.course, Behind([dead], True)) == {
        "gradebook": True,
        "workers": False,
        "confinement": True,
    }
    (room.root / "gradebook.db").write_bytes(b"not a database" * 100)
    assert visitor.get("/health", 503).json["gradebook"] is False


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("HTTPS://Marks.Example.edu:443/Stats/", "https://marks.example.edu/Stats"),
        ("http://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_the_address_is_written_as_a_browser_would(given, address):
    assert sound_address(given) == address


@pytest.mark.parametrize(
    "end",
    ["", "a.edu:0", "a.edu:99999", "me:pw@a.edu", "a.edu/?x", "a.edu/#x", "a.edu/../x", "a.edu/a b", "é.edu"],
)
def test_an_unsound_address_is_refused(room, end):
    for given in (f"https://{end}", end):
        assert "--url" in room.run("serve", "--url", given, status=2).err


@pytest.mark.parametrize(
    "logger", ["waitress", "autograder.web", "urllib3", "autograder.services.task_runner"]
)
def test_no_library_or_error_puts_its_text_in_the_log(logger):
    private = "/sign-in/" + "TOKEN"
    refusal = Problem(Message("serving.already", folder=private))
    for error in (ValueError(private), OSError(errno.ENOSPC, "No space", private), refusal):
        text = "Put off: %s" if "services" in logger else f"Exception while serving {private} %s"
        record = logging.LogRecord(
            logger, logging.ERROR, "channel.py", 1, text, (error,), (None, error, None)
        )
        line = Discreet().format(record)
        assert "TOKEN" not in line
        assert re.search("ValueError|No space|serving.already", line)


def test_a_server_that_cannot_confine_keeps_work_and_runs_none(room):
    """The kernel offers Landlock, but the service is denied it, as by a unit that lacks our last line."""
    deny = (
        "import os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
        "f.add_rule(s.ERRNO(1), 'landlock_restrict_self'); f.load(); "
        "os.execv(sys.executable, [sys.executable, '-m', 'autograder', *sys.argv[1:]])"
    )
    trace = room.root / "ran"
    (room.root / "denied.py").write_text(deny)
    denied = SimpleNamespace(start=lambda _, *arguments: room.start("denied", *arguments))
    with Server(denied) as server:
        staff = Browser(server.link)
        checked = staff.get(f"{server.address}/health")
        assert (checked.status_code, checked.json()["confinement"]) == (503, False)
        work = json.dumps(room.solved("s1", richer=f"open({str(trace)!r}, 'w')"))
        finished(
            room, staff.send_form("/students/s1/quiz/upload", files={"upload-file": ("quiz.ipynb", work)})
        )
    assert room.course.notebook("submitted", "s1", "quiz").read_text() == work
    assert room.export()["s1"]["score"] is None
    assert not trace.exists()


def test_a_server_on_postgresql_grades_on_its_cluster(new_classroom, tmp_path):
    from distributed import Client

    room = new_classroom()
    (room.root / "gradebook.db").unlink()
    with running_server() as url, dask(tmp_path) as scheduler:
        with (room.root / "nbgrader_config.py").open("a") as config:
            config.write(f"c.CourseDirectory.db_url = {url!r}\n")
        room.enrol("s1")
        room.run("release", "quiz")
        with Server(room, "--scheduler", scheduler) as server:
            staff, work = Browser(server.link), json.dumps(room.solved("s1"))
            sent = staff.send_form("/students/s1/quiz/upload", files={"upload-file": ("quiz.ipynb", work)})
            assert finished(room, sent).state == "done"
            fields = {"override-question": "", "override-score": "13", "override-reason": "oral"}
            assert staff.send_form("/students/s1/quiz/override", fields).status_code == 200
            assert staff.get(f"{server.address}/health").status_code == 200
        assert [room.export()["s1"][column] for column in ("auto_score", "score")] == [11, 13]
        with Client(scheduler) as client:
            assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 0
    assert not (room.root / "gradebook.db").exists()


@contextmanager
def dask(folder):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, local_directory=folder, **options
    ) as cluster:
        yield cluster.scheduler_address


def test_the_guide_prints_the_shipped_proxy_configuration():
    assert (DEPLOY / "nginx.conf").read_text() in (REPOSITORY / "docs" / "deployment.md").read_text()
