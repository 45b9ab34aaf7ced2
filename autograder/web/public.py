"""The address at which people reach the application, when a proxy stands in front."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from autograder.services.wrong_call import WrongCall

ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\])(:(?P<port>[1-9]\d{0,4}))?"
    r"(?P<path>(/[\w~-][\w.~-]*)*)/*",
    re.ASCII | re.IGNORECASE,
)
USUAL_PORTS = {"http": "80", "https": "443"}
LAST_PORT = 65535
HTTPS_ONLY = ("Strict-Transport-Security", "max-age=31536000")  # a year, for this host alone


def sound_address(given: str) -> str:
    """As a browser writes it, since forms are checked against the address that they come from."""
    found = ADDRESS.fullmatch(given.strip())
    if not found or int(found["port"] or 0) > LAST_PORT:
        raise WrongCall(
            "--url needs an address such as https://marks.example.edu or https://example.edu/statistics, "
            "in ASCII, with no password, space, ? or #."
        )
    scheme = found["scheme"].lower()
    port = "" if found["port"] in (None, USUAL_PORTS[scheme]) else f":{found['port']}"
    return f"{scheme}://{found['host'].lower()}{port}{found['path']}"


def reached_at(address: str, app: WSGIApplication) -> WSGIApplication:
    """No header of the proxy's is needed or believed: each request is taken to have come to this address."""
    public = urlsplit(address)
    added = [HTTPS_ONLY] if public.scheme == "https" else []

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ |= {"HTTP_HOST": public.netloc, "wsgi.url_scheme": public.scheme}
        return app(environ, lambda status, headers, *error: start_response(status, headers + added, *error))

    return answer
