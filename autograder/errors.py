"""The one exception that the command line prints without a traceback."""


class Problem(Exception):
    """Something the user can put right. The text names the file, the cause and the next step."""


def require_format(stored: object, found: object, known: int) -> None:
    if found != known:
        raise Problem(f"{stored} has format {found}, from a later riskgrader. Upgrade riskgrader.")
