from dataclasses import replace

import pytest

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students, save_students
from tests.classroom import code
from tests.grading.bench import copy_of, insert
from tests.web.site import Site

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
DISPLAYS = f"""from IPython.display import HTML, SVG, Markdown
print({SCRIPT!r})
display(HTML({SCRIPT!r}), Markdown({SCRIPT!r}), SVG("<svg xmlns='http://www.w3.org/2000/svg' onload='ran=1'/>"))
plt.plot([1, 2]); plt.show()"""


@pytest.fixture(scope="session")
def _handed_in(released_room, tmp_path_factory):
    room = copy_of(released_room, tmp_path_factory.mktemp("marking"))
    with transaction(room.course, write=True) as db:
        save_students(
            db, [replace(it, group="A" if it.id < "s3" else "B") for it in read_students(db).values()]
        )
    room.run("deadline", "quiz", "2020-03-10 18:00", "--penalty", 10)
    own = room.solved("s1", why=rf"Since $\hat R_n \le R$. {SCRIPT} Signed, Invented s1 (s1@example.edu)")
    room.submit("s1", insert(own, code(DISPLAYS), after="middle"), at="2020-03-10 12:00:00 UTC")
    room.submit("s2", room.solved("s2", why="It is reused."), at="2020-03-12 12:00:00 UTC")
    room.submit("s3", room.solved("s3", why="It is  reused.\n"), at="2020-03-10 12:00:00 UTC")
    room.submit("s4", room.solved("s4", why="It is reused."), at="2020-03-10 12:00:00 UTC")
    room.run("grade", "quiz")
    return room


@pytest.fixture
def room(_handed_in, tmp_path):
    """All have 11 automatic points, and `why` to mark out of 4. s2 is two days late, which costs 3.

    s2 to s4 wrote the same. s1 and s2 are in group A, and s3 and s4 in B. s4 reads French.
    """
    return copy_of(_handed_in, tmp_path)


@pytest.fixture
def site(room):
    return Site(room)


@pytest.fixture
def me(site):
    return site.instructor()
