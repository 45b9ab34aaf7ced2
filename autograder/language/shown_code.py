"""An answer's code as the feedback page shows it."""

from autograder.language import phrase


def shown_code(work: str, language: str) -> str:
    return work.replace(f"# {phrase(language, 'notebook.code-here')}", "", 1).strip("\n")
