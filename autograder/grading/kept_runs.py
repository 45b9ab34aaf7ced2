"""What each student's code returned, so that new points or a fixed check are judged without running it again.

A run is found only by a digest of all that it was given: cells, data, calls, files, limits, packages and this
program. So it is never stale, and needs no version: another riskgrader gives another digest. A memo
is what the grader made of the work and its run before it judged them, and is found in the same way.
"""

import hashlib
import zlib
from pathlib import Path

from autograder.model.course import Course
from autograder.sandbox import wire
from autograder.sandbox.host.r import stamp_of
from autograder.sandbox.protocol import Job, Reply
from autograder.system.digests import value_digest
from autograder.system.files import write_whole

FOLDER = ".runs"
CHECKSUM_BYTES = 4
STUDENTS = Path("students")
FURTHER = Path("further")  # the runs of follow-through
MEMOS = Path("memos")
MODEL_ANSWER = Path("model-answer")


def run_of(student: str) -> Path:
    return STUDENTS / student


def further_run_of(student: str, number: int) -> Path:
    return FURTHER / str(number) / student


class KeptRuns:
    def __init__(self, course: Course, assignment: str, setting: str):
        self.folder = course.root / FOLDER / assignment
        self._setting = setting
        self._off_limits = tuple(map(str, course.off_limits))

    def prepare(self) -> None:
        """Students' outputs stay out of git, whatever the course's own list says."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (ignored := self.folder.parent / ".gitignore").exists():
            write_whole(ignored, "*\n")

    def key(self, job: Job) -> bytes:
        return value_digest((self._setting + stamp_of(job.kernel), job)).encode() + b"\n"

    def find(self, name: Path, key: bytes, job: Job) -> list[Reply] | None:
        try:
            with (self.folder / name).open("rb") as file:
                return wire.decode_replies(file.read(), job) if file.read(len(key)) == key else None
        except (OSError, wire.Garbage):
            return None

    def keep(self, name: Path, key: bytes, replies: list[Reply]) -> None:
        if is_lasting(replies):
            self._write(name, key + wire.encode_replies(replies))

    def memo_key(self, work: str, chosen: str | None) -> bytes:
        """`work` is the submission's digest. The memo itself knows what else it depends on."""
        given = repr((self._setting, self._off_limits, work, chosen))
        return hashlib.sha256(given.encode()).hexdigest().encode() + b"\n"

    def find_memo(self, student: str, key: bytes) -> bytes | None:
        try:
            content = (self.folder / MEMOS / student).read_bytes()
        except OSError:
            return None
        memo = content[len(key) : -CHECKSUM_BYTES]
        return memo if content == key + memo + _checksum(memo) else None

    def keep_memo(self, student: str, key: bytes, memo: bytes) -> None:
        self._write(MEMOS / student, key + memo + _checksum(memo))

    def _write(self, name: Path, content: bytes) -> None:
        """A file that a crash cuts short no longer decodes, so it need not be written whole."""
        path = self.folder / name
        try:
            path.write_bytes(content)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def is_lasting(replies: list[Reply]) -> bool:
    """A path or a program that was lacking can come without the key changing."""
    return all(obstacle.kind == "package" for reply in replies for obstacle in reply.obstacles)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(CHECKSUM_BYTES)
