from dataclasses import replace

import pytest

from tests.grading.bench import copy_of
from tests.lti.moodle import Moodle
from tests.web.full_course import fill


@pytest.fixture(scope="session")
def full(_empty, tmp_path_factory):
    """The `Places` of a full course, for tests that change nothing."""
    room = copy_of(_empty, tmp_path_factory.mktemp("full"))
    moodle = Moodle(room.course)
    yield fill(room, moodle)
    moodle.close()


@pytest.fixture
def full_copy(full, tmp_path):
    return replace(full, room=copy_of(full.room, tmp_path))
