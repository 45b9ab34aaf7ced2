import pytest

from tests.lti.moodle import Moodle
from tests.web.site import Site


@pytest.fixture
def site(room):
    return Site(room)


@pytest.fixture
def stranger(room):
    """A platform that is not registered."""
    moodle = Moodle(room.course)
    yield moodle
    moodle.close()


@pytest.fixture
def moodle(stranger, site):
    """Registered, with its course accepted."""
    stranger.connect(site)
    return stranger
