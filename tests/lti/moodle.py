"""A platform on the loopback that behaves as Moodle was seen to, and can replay its recorded answers."""

import json
import threading
import time
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from autograder.model.lti import Registration
from autograder.services.lti import connection
from autograder.services.lti.signing import public_keys
from tests.classroom import SHARED

RECORDED_ADDRESS, CLIENT_ID, KEY_ID = "http://127.0.0.1:8471", "Qcg5VdepYmI2m3q", "0b139feb79db2b6570c7"
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
SERVICES = "/mod/lti/services.php"
COLUMNS, COLUMN = f"{SERVICES}/2/lineitems?type_id=2", f"{SERVICES}/2/lineitems/15/lineitem?type_id=2"
ROSTER = f"{SERVICES}/CourseSection/2/bindings/2/memberships"
TOKEN = "an-invented-access-token"
POINTS = 20  # of the column


@cache
def key(name="the platform's"):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def reply(body, status=200, reason="OK", **headers):
    return {"status": status, "reason": reason, "headers": headers, "body": body}


class Moodle:
    """`replies` holds fixed answers by path and query. Without one, `grades` is a gradebook that takes scores."""

    def __init__(self, course):
        self.course, self.replies, self.requests, self.scores = course, {}, [], []
        self.grades, self.typed, self.comments = {}, {}, {}
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.address = f"http://127.0.0.1:{self.server.server_port}"
        self.registration = Registration(
            self.address,
            CLIENT_ID,
            *(f"{self.address}/mod/lti/{name}.php" for name in ("auth", "token", "certs")),
        )
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def recorded(self, name):
        path = SHARED / "lms" / "moodle" / "lti" / f"{name}.json"
        if not path.exists():
            pytest.skip("../shared is absent")
        return json.loads(path.read_text().replace(RECORDED_ADDRESS, self.address))

    def replay(self, *records):
        for record in records:
            self.replies[record["url"].removeprefix(self.address)] = record

    def claims(self, user, email="", *, role="Learner", number="", name="", context="2", deployment="2"):
        return {
            "iss": self.address,
            "aud": CLIENT_ID,
            "sub": user,
            "name": name,
            "email": email,
            CLAIM + "version": "1.3.0",
            CLAIM + "message_type": "LtiResourceLinkRequest",
            CLAIM + "deployment_id": deployment,
            CLAIM + "roles": [ROLE + role],
            CLAIM + "lis": {"person_sourcedid": number},
            CLAIM + "context": {"id": context, "title": f"Invented course {context}"},
            CLAIM + "resource_link": {"id": "1"},
            CLAIM + "custom": {"assignment": "quiz"},
            GRADES: {
                "scope": [SCOPE + scope for scope in ("score", "result.readonly", "lineitem")],
                "lineitem": self.address + COLUMN,
                "lineitems": self.address + COLUMNS,
            },
            MEMBERS: {"context_memberships_url": self.address + ROSTER},
        }

    def sign(self, visitor, claims, *, signer=None, **changed):
        """Begins a launch in the visitor's browser, and gives the form that the platform would have it post."""
        asked = {"iss": self.address, "login_hint": "1", "client_id": CLIENT_ID}
        begun = visitor.client.post("/lti/login", data=asked, headers={"Sec-Fetch-Dest": "document"})
        assert begun.location.startswith(self.registration.login_url + "?")
        query, now = dict(parse_qsl(urlsplit(begun.location).query)), int(time.time())
        claims = claims | {"nonce": query["nonce"], "iat": now, "exp": now + 60} | changed
        claims = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode(claims, signer or key(), "RS256", {"kid": KEY_ID})
        return {"state": query["state"], "id_token": token}

    def launch(self, visitor, claims, **changed):
        """The last answer of the LTI pages: a refusal, or the redirect to one's own page."""
        answer = visitor.client.post("/lti/launch", data=self.sign(visitor, claims, **changed))
        return visitor.client.get(answer.location) if answer.status_code == 303 else answer

    def connect(self, site):
        connection.register(self.course, self.registration)
        self.launch(site.nobody(), self.claims("10", role="Instructor"))
        connection.accept(self.course, connection.current_setup(self.course).offered[0].code)

    def decode(self, token, audience):
        """What the tool has signed, checked against the keys that it publishes."""
        keys = jwt.PyJWKSet.from_dict(public_keys(self.course))
        public = keys[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, public, ["RS256"], audience=audience, issuer=CLIENT_ID)

    def answer(self, method, path, headers, body):
        self.requests.append({"method": method, "path": path, "headers": headers, "body": body})
        if path.startswith(SERVICES):
            kind = headers["Content-Type" if method == "POST" else "Accept"]
            if headers["Authorization"] != f"Bearer {TOKEN}":
                return reply("", 401, "Unauthorized")
            if not kind.startswith("application/vnd.ims."):
                return reply("", 400, "No handler found")
        if fixed := self.replies.get(path):
            return fixed(method, body) if callable(fixed) else fixed
        if path == "/mod/lti/certs.php":
            public = jwt.algorithms.RSAAlgorithm.to_jwk(key().public_key(), as_dict=True)
            return reply({"keys": [public | {"kid": KEY_ID}]})
        if path == "/mod/lti/token.php":
            self.decode(dict(parse_qsl(body))["client_assertion"], self.registration.token_url)
            return reply({"access_token": TOKEN, "expires_in": 3600}, **{"Content-Type": "text/html"})
        if path == COLUMNS:
            return reply([{"id": self.address + COLUMN, "resourceId": "quiz"}])
        if path == COLUMN.replace("?", "/scores?"):
            return self.take(json.loads(body))
        if path == COLUMN.replace("?", "/results?"):
            return reply([self._result(user, mark) for user, mark in (self.grades | self.typed).items()])
        return reply("", 404, "Not Found")

    def take(self, score):
        if abs(datetime.fromisoformat(score["timestamp"]).timestamp() - time.time()) > 60:
            return reply([], 409, "Refusing score with an earlier timestamp")
        self.scores.append(score)
        self.comments[score["userId"]] = score.get("comment")
        self.grades.pop(score["userId"], None)
        if score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score:
            self.grades[score["userId"]] = round(score["scoreGiven"] / score["scoreMaximum"] * POINTS, 5)
        return reply("")

    def _result(self, user, mark):
        return {
            "userId": user,
            "resultScore": mark,
            "resultMaximum": POINTS,
            "comment": self.comments.get(user),
        }


def _handler(moodle):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            answer = moodle.answer(self.command, self.path, self.headers, sent)
            if answer is None:  # the connection drops
                return
            body = answer["body"] if isinstance(answer["body"], str) else json.dumps(answer["body"])
            self.send_response(answer["status"], answer["reason"])
            for name, value in answer["headers"].items():
                self.send_header(name, value.encode().decode("latin-1"))
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    return Handler
