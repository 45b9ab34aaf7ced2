"""Make one column of the platform's gradebook hold the published marks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from autograder.language.message import Message, to_plain
from autograder.lti.client import Client, Shown
from autograder.lti.transport import PlatformFailure
from autograder.model.lti import Delivery, Score

FIRST_WAIT = timedelta(seconds=15)
LONGEST_WAIT = timedelta(hours=1)
ROUNDING = 0.005  # of a column's points
OF_ONE_CELL = (400, 404, 409, 422, 500)  # any other failure would meet the next score too

Record = Callable[[Iterable[Delivery]], None]


def is_settled(cell: Delivery, wanted: Score | None) -> bool:
    return cell.sure and cell.held == wanted


def is_due(cell: Delivery, wanted: Score | None) -> bool:
    """A mark that has changed since the last try does not wait."""
    if is_settled(cell, wanted):
        return False
    return cell.wanted != wanted or cell.retry_at is None or cell.retry_at <= datetime.now(UTC)


def _settled(cell: Delivery, score: Score | None) -> Delivery:
    return Delivery(cell.column, cell.user, cell.student, held=score, wanted=score)


def deliver(client: Client, column: str, cells: list[Delivery], record: Record) -> int:
    """Sends what each cell has as `wanted`. Gives how many arrived."""
    before, arrived = _shown(client, column), []
    for place, cell in enumerate(cells):
        record([replace(cell, sure=False)])  # we may be killed between the platform's answer and our note
        comment = before[cell.user].comment if cell.user in before else ""  # Moodle erases one not sent back
        try:
            client.post(column, cell.user, cell.wanted, comment)
        except PlatformFailure as failure:
            refused = failure.status is not None and failure.status < 500
            record([_failed(replace(cell, sure=cell.sure and refused), _cause(failure))])
            if failure.status not in OF_ONE_CELL:
                record(_failed(untried, _cause(failure)) for untried in cells[place + 1 :])
                break
        else:
            record([_settled(cell, cell.wanted)])
            arrived.append(cell)
    after = _shown(client, column) if arrived else {}
    hidden = [cell for cell in arrived if cell.user in after and not _shows(after[cell.user], cell.wanted)]
    record(_failed(replace(cell, sure=False), Message("lti.overridden")) for cell in hidden)
    return len(arrived) - len(hidden)


def _shown(client: Client, column: str) -> dict[str, Shown]:
    """Marks go out even when the column cannot be read."""
    try:
        return client.shown(column)
    except PlatformFailure:
        return {}


def _shows(shown: Shown, score: Score | None) -> bool:
    """Moodle accepts a score and goes on showing its teacher's. It also cuts extra credit down to the maximum."""
    if score is None or shown.share is None:
        return score is None and shown.share is None
    share = score.given / score.out_of
    return min(share, 1) - ROUNDING <= shown.share <= share + ROUNDING


def _failed(cell: Delivery, cause: str) -> Delivery:
    wait = min(FIRST_WAIT * 2 ** min(cell.failures, 20), LONGEST_WAIT)
    return replace(
        cell, failure=to_plain(cause), failures=cell.failures + 1, retry_at=datetime.now(UTC) + wait
    )


def _cause(failure: PlatformFailure) -> str:
    said: str = failure.args[0]
    if failure.status == 409:
        return Message("lti.score-too-soon")
    if failure.status in (400, 422):
        return Message("lti.score-not-enrolled", refusal=said)
    if failure.status == 500:
        return Message("lti.score-locked", refusal=said)
    return said
