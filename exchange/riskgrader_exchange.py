"""Make nbgrader's Fetch give each student their own notebook. Other assignments are fetched as usual."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeFetchAssignment
from nbgrader.utils import get_username

FORMAT = "1"
MARKER = ".personal"
TOO_OLD = (
    "This assignment needs a newer riskgrader-exchange. Tell your instructor. / "
    "Ce devoir demande une version plus récente de riskgrader-exchange. Signalez-le à votre enseignant."
)
NOT_YOURS = (
    "There is no notebook for {student} that you can open. Ask your instructor. / "
    "Aucun notebook au nom de {student} ne vous est accessible. Adressez-vous à votre enseignant."
)


class FetchPersonal(ExchangeFetchAssignment):  # type: ignore[misc]
    src_path: str

    def init_src(self) -> None:
        super().init_src()
        marker = Path(self.src_path, MARKER)
        if not marker.exists():
            return
        if marker.read_text() != FORMAT:
            self.fail(TOO_OLD)
        student = get_username()
        own = Path(self.course_path, "personal", student, self.coursedir.assignment_id)
        try:
            own.stat()
        except OSError:
            self.fail(NOT_YOURS.format(student=student))
        self.src_path = str(own)
