"""A real server, and Chromium as a phone with no script."""

import hashlib
import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

import requests

from autograder.intake.attempts import Attempts
from tests.classroom import QUIZ
from tests.sandbox.waiting import until
from tests.web.handing_in import answered, owed
from tests.web.site import Server

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "java_script_enabled": False}
PATIENCE_MS = 120_000


def link_of(room, server, student):
    return room.run("invite", student, "--url", server.address).out.strip()


def upload_until_the_server_dies(room, server, student, receipts, enough):
    session = requests.Session()
    session.trust_env = False
    with suppress(requests.RequestException):
        session.get(student["link"], timeout=60)
        page = session.get(f"{server.address}/my/quiz", timeout=60).text
        form = {"csrf_token": re.search(r'name="csrf_token" value="([^"]+)', page)[1]}
        for number in range(8):
            sent = json.dumps(room.solved(student["id"], why=f"Version {number}")).encode()
            answer = session.post(
                f"{server.address}/my/quiz/uploads",
                form,
                files={"files": ("quiz.ipynb", sent)},
                headers={"received_at": "0", "received-at": "0"},
                allow_redirects=False,
                timeout=60,
            )
            assert answer.status_code == 303
            receipts.append((student["id"], hashlib.sha256(sent).hexdigest()))
            if len(receipts) >= 9:
                enough.set()


def test_a_kill_loses_no_receipt_and_a_student_takes_each_mode(room, browser):
    for name, mode in (("drill", ["mastery"]), ("final", ["exam", "--minutes", 45])):
        shutil.copytree(QUIZ, room.root / "source" / name)
        room.run("mode", name, *mode)
        room.run("release", name, "--student", "s4")

    receipts, enough, began = [], threading.Event(), datetime.now().astimezone()
    with Server(room) as server, ThreadPoolExecutor(3) as threads:
        students = [{"id": id, "link": link_of(room, server, id)} for id in ("s1", "s2", "s3")]
        sending = [
            threads.submit(upload_until_the_server_dies, room, server, one, receipts, enough)
            for one in students
        ]
        assert enough.wait(120)
        server.kill()
        for sender in sending:
            sender.result()

    with Server(room) as server:
        page = browser.new_context(**PHONE).new_page()
        page.set_default_timeout(PATIENCE_MS)

        def hand_in(assignment, **answers):
            with page.expect_download() as download:
                page.get_by_role("link", name="Télécharger votre notebook").click()
            notebook = answered(download.value.path().read_bytes(), **answers)
            file = {"name": f"{assignment}.ipynb", "mimeType": "", "buffer": json.dumps(notebook).encode()}
            page.get_by_label("Votre notebook").set_input_files(file)
            page.get_by_role("button", name="Déposer").click()
            assert page.inner_text(".fingerprint") == hashlib.sha256(file["buffer"]).hexdigest()

        def open_assignment(name):
            page.goto(link_of(room, server, "s4"))
            page.click(f"a[href$='/my/{name}']")

        open_assignment("quiz")
        hand_in("quiz", middle="")
        page.wait_for_selector("#readback")
        assert page.locator("[data-found=missing]").count() == 2
        assert page.locator("html").bounding_box()["width"] == PHONE["viewport"]["width"]

        open_assignment("drill")
        hand_in("drill", middle="")
        assert page.inner_text("[data-try='1']") == "10 / 11"
        page.get_by_role("link", name="Revenir au devoir").click()
        hand_in("drill")
        assert page.inner_text("[data-try='2']") == "11 / 11"

        open_assignment("final")
        assert page.get_by_role("link", name="Télécharger").count() == 0
        page.get_by_role("button", name="Commencer").click()
        assert "44 minutes" in page.inner_text("#time-left")
        hand_in("final")
        until(lambda: not owed(room))
    assert "failed" not in server.log

    assert [room.export(name)["s4"]["auto_score"] for name in ("quiz", "drill", "final")] == [10, 11, 11]
    marks = room.export()
    for student in {id for id, _ in receipts}:
        attempts = Attempts(room.course, student, "quiz")
        kept = [hashlib.sha256(attempts.files_of(one).read("quiz.ipynb")).hexdigest() for one in attempts.all]
        promised = [fingerprint for id, fingerprint in receipts if id == student]
        assert kept[: len(promised)] == promised
        assert len(kept) <= len(promised) + 1  # the one whose receipt never left
        assert all(attempt.time > began for attempt in attempts.all)
        assert marks[student]["auto_score"] == 11
