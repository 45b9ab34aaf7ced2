"""Say why a platform refused, whatever the library raised."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import requests
from pylti1p3.exception import LtiException, LtiServiceException

from autograder.language.message import Message
from autograder.lti.transport import PlatformFailure

# The library asserts, and indexes replies without checking their shape.
MALFORMED = (LtiException, AssertionError, AttributeError, LookupError, TypeError, ValueError, RecursionError)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except LtiServiceException as error:
        if error.response.ok:
            raise PlatformFailure(Message("lti.malformed")) from None
        status = error.response.status_code
        raise PlatformFailure(Message("lti.refused", answer=answer_of(error.response)), status) from None
    except MALFORMED:
        raise PlatformFailure(Message("lti.malformed")) from None


def answer_of(response: requests.Response) -> str:
    """Moodle gives the cause in the reason phrase alone, followed by what we sent."""
    cause = (response.reason or "").partition("{")[0]
    with suppress(*MALFORMED):
        body = response.json()
        cause = str(body.get("error") or body["errors"]["message"])
    return f"{response.status_code} {cause[:200]}".strip()
