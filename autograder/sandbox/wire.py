"""What a child writes to the grader, and the strict decoder that reads it.

One message per line:

    ["ready", null]        the child is confined, and no student code has run yet
    (an empty line)        one more top-level statement of the current cell has finished
    ["returned", PLAIN]    one more call of the current read has finished
    ["reply", REPLY]       the current step has ended
    ["fatal", REPLY]       likewise, and the child cannot go on

Anything else is garbage. A dying interpreter writes its stack there, which `last_line` reads.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from autograder.model.limits import Limits
from autograder.model.plain_data import VALUE_BYTES, Plain, is_bounded
from autograder.sandbox.protocol import Failure, Job, Obstacle, ObstacleKind, Read, Reply, Run

READY = b'["ready",null]'
CELL_NAME = "<cell {}>"
CELL_PATTERN = r"<cell ([0-9]{1,6})>"
R_UNPARSED = "Syntax error"  # the name of that failure
R_UNKNOWN_NAME = re.compile(r"object '.*' not found|could not find function")
MESSAGE_CHARS = 1000
SUBJECT_CHARS = 200
MOST_OBSTACLES = 10
# Room past the limit on text, for the notice that it was cut and for the cell's error.
SPARE_TEXT = 50_000
# Students of both languages read it.
NO_COMMANDS = "[command not run when grading / commande ignorée à la correction]"
LEFT_OUT = "[line not run when grading / ligne ignorée à la correction] {}: {}"
CUT_OUTPUT = {"output_type": "stream", "name": "stderr", "text": "\n[… output cut / sortie tronquée …]\n"}

_KINDS = get_args(get_type_hints(Failure)["kind"])
_BINARY_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_OUTPUT_FIELDS: dict[str, dict[str, type]] = {
    "stream": {"name": str, "text": str},
    "error": {"ename": str, "evalue": str, "traceback": list},
    "display_data": {"data": dict, "metadata": dict},
    "execute_result": {"data": dict, "metadata": dict, "execution_count": int},
}
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=vars).encode
_to_strict_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
# Most cells show nothing and raise nothing, so that reply is encoded once.
_QUIET_FIELDS = vars(Reply())
_QUIET = _to_json(["reply", Reply()]).encode()


class Garbage(Exception):
    """The bytes are not a message that an honest child could have sent."""


def encode(tag: str, body: "Reply | Plain") -> bytes:
    if tag == "reply" and type(body) is Reply and vars(body) == _QUIET_FIELDS:
        return _QUIET + b"\n"
    return _to_json([tag, body]).encode(errors="replace") + b"\n"


def longest_line(limits: Limits) -> int:
    return int(limits.images_mb * 1e6 + limits.text_kb * 1e3) + SPARE_TEXT + 2 * VALUE_BYTES


def decode(line: bytes, step: Run | Read, job: Job) -> tuple[str, Any]:
    """One line sent during `step`, as ("returned", Plain) or ("reply" | "fatal", Reply)."""
    if line == _QUIET:
        return "reply", Reply()
    _require(len(line) <= longest_line(job.limits))
    try:
        message = json.loads(line.decode())
    except (ValueError, RecursionError) as error:
        raise Garbage from error
    _require(type(message) is list and len(message) == 2)
    tag, body = message
    _require(isinstance(step, Run) or len(line) <= 2 * VALUE_BYTES)
    if tag == "returned" and isinstance(step, Read):
        return tag, _value(body, step)
    _require(tag in ("reply", "fatal"))
    reply = _reply(body, step, job)
    _require(tag == "reply" or reply.failure is not None)
    return tag, reply


def encode_replies(replies: Iterable[Reply]) -> bytes:
    """A finished job, in the lines that a child would have sent."""
    lines = []
    for reply in replies:
        lines += [encode("returned", value) for value in reply.returned]
        lines.append(encode("reply", replace(reply, returned=[]) if reply.returned else reply))
    return b"".join(lines)


def decode_replies(data: object, job: Job) -> list[Reply]:
    if not isinstance(data, bytes):
        raise Garbage
    lines, replies = iter(data.split(b"\n")[:-1]), []
    for link in job.chain:
        transcript = Transcript(link)
        while not transcript.complete and (line := next(lines, None)) is not None:
            transcript.add(line)
        _require(transcript.complete)
        replies += transcript.replies
    _require(next(lines, None) is None)
    return replies


class Transcript:
    """The replies to a job, built line by line."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.replies: list[Reply] = []
        self.statements = 0  # finished so far in the current step
        self.returned: list[Plain] = []
        self.gave_up = False

    @property
    def complete(self) -> bool:
        return len(self.replies) == len(self.job.steps)

    def add(self, line: bytes) -> None:
        _require(not self.complete)
        step = self.job.steps[len(self.replies)]
        if not line:
            self.statements += 1
            _require(isinstance(step, Run) and self.statements <= len(step.source))
            return
        tag, body = decode(line, step, self.job)
        if tag == "returned":
            _require(isinstance(step, Read) and len(self.returned) < len(step.calls or ()))
            self.returned.append(body)
            return
        self.replies.append(replace(body, returned=self.returned) if self.returned else body)
        self.returned = []
        self.gave_up = tag == "fatal"
        if not self.gave_up:
            self.statements = 0


def last_line(stack: bytes, job: Job) -> tuple[int | None, int | None]:
    """The step and line of the innermost cell in a stack written by `faulthandler`."""
    found = re.search(rf'File "{CELL_PATTERN}", line ([0-9]{{1,9}})', stack.decode(errors="replace"))
    return located(int(found[1]), int(found[2]), job) if found else (None, None)


def located(step: int, line: int, job: Job) -> tuple[int | None, int | None]:
    """A place in the job's cells. Errors at the end of a cell are reported one line past it."""
    cell = job.steps[step] if 0 <= step < len(job.steps) else None
    if not isinstance(cell, Run):
        return None, None
    return step, max(1, min(line, len(cell.source.splitlines())))


def error_output(failure: Failure, trace: Iterable[str] = ()) -> dict[str, Any]:
    name = failure.name or failure.kind
    lines = [*trace, f"{name}: {failure.message}"]
    return {"output_type": "error", "ename": name, "evalue": failure.message, "traceback": lines}


def weigh(output: Any) -> tuple[int, int]:
    """Check that this is a valid nbformat 4 output, and give its bytes of text and of images."""
    _require(type(output) is dict and type(output.get("output_type")) is str)
    fields = _OUTPUT_FIELDS.get(output["output_type"], {})
    _require(bool(fields) and output.keys() == {"output_type", *fields})
    _require(all(type(output[name]) is kind for name, kind in fields.items()))
    _require(output.get("name", "stdout") in ("stdout", "stderr"))
    _require(0 <= output.get("execution_count", 0) < 2**31)
    _require(all(type(line) is str for line in output.get("traceback", ())))
    _require_shallow(output)
    images = 0
    for mime, content in output.get("data", {}).items():
        _require(type(mime) is str and bool(re.fullmatch(r"[\w.+-]+/[\w.+-]+", mime, re.ASCII)))
        _require(type(content) is str or bool(re.fullmatch(r"application/(.*\+)?json", mime)))
        _require(mime not in _BINARY_TYPES or bool(re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", content)))
        if mime in _BINARY_TYPES or mime == "image/svg+xml":
            images += len(content)
    try:
        return len(_to_strict_json(output).encode()) - images, images
    except (ValueError, TypeError) as error:
        raise Garbage from error


def _reply(body: Any, step: Run | Read, job: Job) -> Reply:
    _require(type(body) is dict and body.keys() == Reply.__dataclass_fields__.keys())
    outputs, changed, skipped = body["outputs"], body["changed"], body["skipped"]
    _require(type(outputs) is list and type(changed) is list and type(skipped) is bool)
    _require(body["returned"] == [])
    failure = None if body["failure"] is None else _failure(body["failure"], job)
    blocked = None if body["blocked"] is None else _failure(body["blocked"], job)
    _require(type(body["obstacles"]) is list and len(body["obstacles"]) <= MOST_OBSTACLES)
    obstacles = tuple(_obstacle(obstacle, job) for obstacle in body["obstacles"])
    if isinstance(step, Read):
        _require(not outputs and not changed)
        value = _value(body["value"], step)
        return Reply(skipped=skipped, value=value, failure=failure, obstacles=obstacles, blocked=blocked)
    _require(not skipped and body["value"] is None)
    if changed:
        watched = [name for cell in job.steps if isinstance(cell, Run) for name in cell.watch]
        _require(len(changed) <= len(watched) and all(name in watched for name in changed))
    weights = [weigh(output) for output in outputs]
    _require(sum(text for text, _ in weights) <= job.limits.text_kb * 1e3 + SPARE_TEXT)
    _require(sum(images for _, images in weights) <= job.limits.images_mb * 1e6)
    return Reply(outputs, tuple(changed), failure=failure, obstacles=obstacles, blocked=blocked)


def _obstacle(body: Any, job: Job) -> Obstacle:
    _require(type(body) is dict and body.keys() == Obstacle.__dataclass_fields__.keys())
    _require(body["kind"] in get_args(ObstacleKind))
    step = body["step"]
    _require(step is None or (type(step) is int and located(step, 1, job)[0] == step))
    return Obstacle(body["kind"], _text(body["subject"], SUBJECT_CHARS), step)


def _failure(body: Any, job: Job) -> Failure:
    _require(type(body) is dict and body.keys() == Failure.__dataclass_fields__.keys())
    _require(body["kind"] in _KINDS)
    step, line = body["step"], body["line"]
    if step is not None or line is not None:
        _require(type(step) is int and type(line) is int and located(step, line, job) == (step, line))
    return Failure(body["kind"], _text(body["name"], 100), _text(body["message"], MESSAGE_CHARS), step, line)


def _value(value: Any, step: Read) -> Plain:
    """An answer kind's own reader may give any JSON, within the limits that `read_with` keeps."""
    if not step.reader:
        return _plain(value)
    _require(is_bounded(value))
    _text(_to_json(value), VALUE_BYTES)
    plain: Plain = value
    return plain


def _plain(value: Any, depth: int = 0) -> Plain:
    if value is None or type(value) is float:
        return value
    if type(value) is int:
        _require(abs(value) < 2**53)
        return value
    if type(value) is list:
        _require(depth <= 2 and len(value) <= 10_000)
        return [_plain(item, depth + 1) for item in value]
    if type(value) is dict and value.keys() == {"labels", "values"}:
        _require(depth == 0 and all(type(part) is list for part in value.values()))
        return {name: _plain(part) for name, part in value.items()}
    if type(value) is dict:
        _require(value.keys() == {"type"})
        return {"type": _text(value["type"], 40)}
    return _text(value, 200)


def _text(value: Any, longest: int) -> str:
    # A lone surrogate is valid JSON, yet no file or database would take it.
    _require(type(value) is str and len(value) <= longest and not re.search("[\ud800-\udfff]", value))
    return str(value)


def _require_shallow(value: Any, depth: int = 0) -> None:
    _require(depth < 20)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _require_shallow(item, depth + 1)


def _require(condition: bool) -> None:
    if not condition:
        raise Garbage
