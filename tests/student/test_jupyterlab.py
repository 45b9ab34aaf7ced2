"""A student answers in real JupyterLab, and the file that it saves earns those marks."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

ANSWERS = {
    "Double-click here": "It was fitted to these points.",
    "slope = ...": "slope = np.polyfit(gpa, salary, 1)[0]",
    "middle = ...": "middle = np.median(salary)",
    "intercept = ...": "intercept = '24,2'",
}
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
}


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.2)
    pytest.fail("JupyterLab did not get there in two minutes")


@pytest.fixture
def lab(room, tmp_path):
    """The address of a student's own JupyterLab, on loopback, and their copy of the notebook."""
    home = tmp_path / "student"
    for plugin, settings in SETTINGS.items():
        path = home / ".jupyter/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    notebook = shutil.copy(room.course.notebook("release", "s1", "quiz"), home / "quiz.ipynb")
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.extension_manager=readonly",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.news_url="]
    environment = os.environ | {"HOME": str(home), "JUPYTER_RUNTIME_DIR": str(home / "runtime")}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=home, env=environment
    ) as server:
        try:
            info = json.loads(
                wait_for(lambda: "".join(path.read_text() for path in home.glob("runtime/jpserver-*.json")))
            )
            yield f"{info['url']}lab/tree/quiz.ipynb?token={info['token']}", notebook
        finally:
            server.terminate()


def test_answers_typed_in_jupyterlab_earn_their_marks(room, lab, browser):
    url, saved = lab
    page = browser.new_page(viewport={"width": 1200, "height": 1400})
    page.set_default_timeout(120_000)
    page.goto(url)
    page.get_by_text("| Idle").wait_for()
    expect(page.get_by_text("def to_plain")).to_be_hidden()
    page.locator(".jp-RenderedMarkdown", has_text="Double-click here").dblclick()
    for stub, answer in ANSWERS.items():
        editor = page.locator(".jp-Cell .cm-content:visible", has_text=stub)
        editor.click()
        expect(editor).to_be_focused(timeout=60_000)
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(answer)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()

    summary = page.locator(".jp-OutputArea", has_text="Values are not judged here")
    summary.wait_for()
    expect(summary).to_contain_text("slope has the right form")
    expect(summary).to_contain_text("intercept holds text")
    expect(summary).to_contain_text("line_risk has no value yet")
    page.keyboard.press("Control+s")
    wait_for(
        lambda: saved.read_text().count("Values are not judged here") > 1
    )  # the check's source says it once

    room.submit("s1", saved.read_bytes())
    assert "For a person" not in room.run("grade", "quiz").out
    row = room.export()["s1"]
    assert row["auto_score"] == 3
    assert row["questions"]["intercept"]["mistake"] == "text_for_number"
    assert row["questions"]["why"]["outcome"] == "needs-marking"
